import { HELD_OUT, HELD_OUT_CHART, onJob, type TrainingLesson } from './lesson';

export const distillation: TrainingLesson = {
  id: 'distillation',
  version: 2,
  title: 'RL or distillation',
  before: [
    'RL needs only a program that checks the result. But sometimes we have more than that. A **teacher** is a larger model or a script that can already do the tasks. **Distillation** trains an agent to imitate a teacher, by making every token of the teacher’s episodes likelier. Our teacher is a script that knows the household’s usual rooms.',
    'One run learns from rewards alone, for 16 steps of 128 episodes. The other first imitates 128 of the teacher’s episodes, going through them three times. A **warm start** is such imitation, done before RL begins. That run’s step 0 comes after it, and then the run goes on with RL too.',
  ],
  question: 'What are 128 of the teacher’s episodes worth?',
  choices: [
    'They are worth about one step of RL, which also has 128 episodes.',
    'They are worth more than all 16 steps of RL.',
    'They are worth nothing on held-out tasks, since the agent only memorises them.',
  ],
  answer: 1,
  plan: onJob('household', { steps: '16', 'eval.every': '4' }),
  arms: [
    { name: 'Rewards alone', settings: {} },
    {
      name: 'Imitation first',
      settings: {
        'warmStart.demonstrations': '128',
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
      text: 'Rewards alone taught the agent too, and took it from {low} to {high}.',
      high: { ...HELD_OUT, arm: 0, at: 'last' },
      low: { ...HELD_OUT, arm: 0, at: 'first' },
      margin: 0.2,
    },
    {
      text: 'But after 2,048 episodes, their {low} was still below the {high} that imitation reached with 128.',
      high: { ...HELD_OUT, arm: 1, at: 'first' },
      low: { ...HELD_OUT, arm: 0, at: 'last' },
      margin: 0.08,
    },
  ],
  after: [
    'A teacher’s episode says what every token should be, including the room in which to look. A reward says only whether a whole episode passed, and only of what the agent happened to try. Where a good teacher exists, imitation is far cheaper.',
    'RL needs no teacher, and given about 60 steps it gets as far on this job. The usual recipe takes both. The agent imitates until it sometimes succeeds, and then rewards teach it what the teacher could not. Here the teacher left little to learn, so the second curve stays nearly flat.',
  ],
};
