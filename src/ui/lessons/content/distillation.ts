import { HELD_OUT, HELD_OUT_CHART, type Lesson, onAssistant } from './lesson';

export const distillation: Lesson = {
  id: 'distillation',
  title: 'RL or distillation',
  before: [
    'RL needs only a checker. But sometimes there is a teacher too: a larger model, or here a script that can solve each task. Then the agent can simply imitate the teacher’s episodes.',
    'One run learns from rewards alone, on 128 episodes a step. The other first reads 72 solved episodes, three times over, and its step 0 comes after that. Then it goes on with RL too.',
    'Held-out tasks are played with the same randomness as training here, which shows small differences that a best guess would hide.',
  ],
  question: 'What are 72 solved episodes worth?',
  choices: [
    'Less than one step of RL, which has 128.',
    'Many steps of RL, though RL gets there in the end.',
    'Nothing on new tasks. The agent only memorises them.',
  ],
  answer: 1,
  plan: onAssistant({ steps: '14', 'eval.temperature': '1' }),
  arms: [
    { name: 'Rewards alone', settings: {} },
    {
      name: 'Imitation first',
      settings: {
        'warmStart.demonstrations': '72',
        'warmStart.batchSize': '8',
        'warmStart.epochs': '3',
        'warmStart.learningRate': '0.005',
      },
    },
  ],
  charts: [HELD_OUT_CHART],
  claims: [
    {
      text: 'Imitation alone took held-out success from {low} to {high}.',
      high: { ...HELD_OUT, arm: 1, at: 'first' },
      low: { ...HELD_OUT, arm: 0, at: 'first' },
      margin: 0.4,
    },
    {
      text: 'Rewards alone reached {high}, against imitation’s {low}, after 1,792 episodes.',
      high: { ...HELD_OUT, arm: 0, at: 'last' },
      low: { ...HELD_OUT, arm: 1, at: 'first' },
      margin: -0.15,
    },
  ],
  after: [
    'A solved episode says what every token should be. A reward says one bit about a whole episode, and only about what the agent happened to try. Where a good teacher exists, imitation is far cheaper.',
    'RL needs no teacher, and is not capped by one. The usual recipe takes both: imitate until the agent sometimes succeeds, then let rewards do the rest.',
  ],
};
