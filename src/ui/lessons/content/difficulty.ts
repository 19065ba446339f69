import { HELD_OUT, HELD_OUT_CHART, type Lesson, onAssistant } from './lesson';

const REWARD = { split: 'train', name: 'reward' } as const;

export const difficulty: Lesson = {
  id: 'difficulty',
  title: 'Easy and hard tasks',
  before: [
    'A step has room for 16 of the 72 tasks. So far they were dealt in turn. A curriculum chooses them by how they went last time.',
    'One run prefers the tasks that it nearly always passes, and the other those that it nearly always fails. Neither prefers a task whose last attempts all passed or all failed, since such a group has no advantages. Such tasks still come up, because at least a quarter of each step is dealt in turn, to see how the other tasks go now.',
    'Held-out tasks are played with the same randomness as training here, which shows small differences that a best guess would hide.',
  ],
  question: 'The easy run will earn more reward. Will it be the better agent?',
  choices: [
    'Yes. More reward means more learning.',
    'No. Its reward says more about its tasks than about the agent.',
    'No. It will learn nothing at all.',
  ],
  answer: 1,
  plan: onAssistant({ steps: '12', 'eval.every': '3', 'eval.temperature': '1' }),
  arms: [
    { name: 'Easy tasks', settings: { curriculum: 'easy' } },
    { name: 'Hard tasks', settings: { curriculum: 'hard' } },
  ],
  charts: [{ ...REWARD, title: 'Training reward', shares: true }, HELD_OUT_CHART],
  claims: [
    {
      text: 'Training reward averaged {high} on easy tasks, and {low} on hard ones.',
      high: { ...REWARD, arm: 0, at: 'mean' },
      low: { ...REWARD, arm: 1, at: 'mean' },
      margin: 0,
    },
    {
      text: 'Held-out success averaged {low} after easy tasks, and {high} after hard ones.',
      high: { ...HELD_OUT, arm: 1, at: 'mean' },
      low: { ...HELD_OUT, arm: 0, at: 'mean' },
      margin: -0.05,
    },
  ],
  after: [
    'A group with seven passes and one failure teaches about as much as one with seven failures and one pass. What matters is that it is mixed, and that it shows the agent something that it still gets wrong.',
    'Once a run chooses its own tasks, its training reward can no longer be compared with another run’s. Only the held-out tasks are the same for both.',
  ],
};
