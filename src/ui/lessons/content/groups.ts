import { HELD_OUT, HELD_OUT_CHART, onJob, type TrainingLesson } from './lesson';

export const groups: TrainingLesson = {
  id: 'groups',
  title: 'Why groups',
  before: [
    'A **rollout** is an episode that the agent plays during training. A **group** is all the rollouts of one task in one step, usually eight of them. Some tasks are easy and others hard, so we judge each rollout against the rest of its group.',
    'A **baseline** is the reward that counts as ordinary, for which we take the mean reward of the other rollouts in the group. A rollout’s **advantage** is its reward minus the baseline, and it sets how hard the update pushes that rollout up or down. If two of the eight pass, each pass has an advantage of 1 − 1/7 and becomes likelier. Each failure has 0 − 2/7 and becomes less likely.',
    '**REINFORCE** is the plainest RL method, which has no baseline and pushes every episode up by its own reward. With rewards of 0 and 1, that means “repeat what passed”.',
    'Now we add 10 to every reward, so that a failure earns 10 and a pass earns 11. The task is the same, and so is the best way to do it.',
  ],
  question: 'What does adding 10 to every reward do?',
  choices: [
    'It changes nothing, with or without a baseline.',
    'Both kinds of run learn faster, since the rewards are larger.',
    'It changes nothing with a baseline. Without one, learning falls apart.',
  ],
  answer: 2,
  plan: onJob('assistant', { steps: '8' }),
  arms: [
    { name: 'Baseline, +10', settings: { 'reward.offset': '10' } },
    { name: 'No baseline, +10', settings: { method: 'reinforce', 'reward.offset': '10' } },
    { name: 'No baseline', settings: { method: 'reinforce' } },
  ],
  charts: [HELD_OUT_CHART],
  claims: [
    {
      text: 'With 10 added, held-out success ended at {high} with a baseline, and at {low} without one.',
      high: { ...HELD_OUT, arm: 0, at: 'last' },
      low: { ...HELD_OUT, arm: 1, at: 'last' },
      margin: 0.25,
    },
    {
      text: 'On plain rewards of 0 and 1, the run without a baseline did learn. It went from {low} to {high}.',
      high: { ...HELD_OUT, arm: 2, at: 'last' },
      low: { ...HELD_OUT, arm: 2, at: 'first' },
      margin: 0.25,
    },
  ],
  after: [
    'Without a baseline, every episode is pushed up hard, and the passes only a tenth harder. Over endless episodes, the push that they all share would cancel out. Over 128 it does not, and the agent grows sure of whatever it happened to write.',
    'The third run has no baseline either, but it was lucky in its rewards. A failure earns 0 and is not pushed at all, so only the passes are repeated. Subtracting the group’s mean works however high or low the rewards are, and it suits each task by itself. Press “Read its episodes” to see each advantage worked out.',
  ],
};
