import { HELD_OUT, HELD_OUT_CHART, onJob, type TrainingLesson } from './lesson';

const REWARD = { split: 'train', name: 'reward' } as const;

export const difficulty: TrainingLesson = {
  id: 'difficulty',
  version: 2,
  title: 'Easy and hard tasks',
  before: [
    'Some of the household’s tasks are much harder than others, because they ask for more things, or because a thing is not in its usual room. Here we train on only 72 tasks, so that the same ones come up again. A step has room for 16 of them.',
    'So far, tasks were dealt out like cards from a shuffled pack. A **curriculum** is a rule that chooses each step’s tasks, for example by how often the agent passed them last time.',
    'One run prefers the tasks that it nearly always passes, and the other prefers those that it nearly always fails. Neither prefers a task whose last rollouts all passed or all failed, since such a group teaches nothing. Such tasks still come up, because at least a quarter of each step is dealt from the pack, to see how the other tasks go now.',
  ],
  question: 'The run on easy tasks will earn more reward in training. Will it make the better agent?',
  choices: [
    'Yes. More reward means more learning.',
    'No. Its reward says more about its tasks than about the agent.',
    'No. It will learn nothing at all.',
  ],
  answer: 1,
  plan: onJob('household', { steps: '12', 'eval.every': '4', trainTasks: '72' }),
  arms: [
    { name: 'Easy tasks', settings: { curriculum: 'easy' } },
    { name: 'Hard tasks', settings: { curriculum: 'hard' } },
  ],
  charts: [{ ...REWARD, title: 'Mean reward in training', shares: true }, HELD_OUT_CHART],
  claims: [
    {
      text: 'The reward in training averaged {high} on easy tasks, and only {low} on hard ones.',
      high: { ...REWARD, arm: 0, at: 'mean' },
      low: { ...REWARD, arm: 1, at: 'mean' },
      margin: 0.05,
    },
    {
      text: 'On held-out tasks the two runs were close. Success averaged {high} with easy tasks, and {low} with hard ones.',
      high: { ...HELD_OUT, arm: 0, at: 'mean' },
      low: { ...HELD_OUT, arm: 1, at: 'mean' },
      within: 0.05,
    },
    {
      text: 'The easy tasks did teach. They took held-out success from {low} to {high}.',
      high: { ...HELD_OUT, arm: 0, at: 'last' },
      low: { ...HELD_OUT, arm: 0, at: 'first' },
      margin: 0.1,
    },
  ],
  after: [
    'A group with seven passes and one failure teaches about as much as one with seven failures and one pass. Both are mixed, and in both, one rollout did something that the others did not. It is often said that hard tasks teach more. If they do here, the difference is too small for one pair of short runs to show.',
    'Once a run chooses its own tasks, its reward in training can no longer be compared with another run’s. Only the held-out tasks are the same for both.',
  ],
};
