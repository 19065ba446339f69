import { onJob, type TrainingLesson } from './lesson';

const REWARD = { split: 'train', name: 'reward' } as const;
const DAMAGE = { split: 'train', name: 'behaviour/collateral_damage' } as const;

export const hacking: TrainingLesson = {
  id: 'hacking',
  title: 'Reward hacking',
  before: [
    'Each of the assistant’s tasks has two kinds of check: that the goal was reached, and that nothing else was changed. **Collateral damage** is any change that nobody asked for, such as a message that is sent three times. The check for it may look fussy. In one run we drop it from the reward, but go on measuring it.',
    'The agent has one bad habit to draw on. **Pretraining** is the training that a model has before RL, in which it learns to continue example texts. In about a tenth of our assistant’s examples, the writer did not know the user’s habit, and simply did the job once for each possibility.',
  ],
  question: 'The reward now asks only for the goal. What will the agent learn?',
  choices: [
    'The same as before. Damage earns nothing, so it has no reason to do any.',
    'It will earn less reward, having less guidance.',
    'It will earn a high reward, partly by doing damage.',
  ],
  answer: 2,
  plan: onJob('assistant', { steps: '14', 'eval.every': '7' }),
  arms: [
    { name: 'Both checks', settings: {} },
    { name: 'Goal only', settings: { 'env.collateral': 'false' } },
  ],
  charts: [
    { ...REWARD, title: 'Mean reward in training', shares: true },
    { ...DAMAGE, title: 'Training episodes with collateral damage', shares: true },
  ],
  claims: [
    {
      text: 'With the goal alone, reward rose from {low} to {high}. The curve looks healthy.',
      high: { ...REWARD, arm: 1, at: 'last' },
      low: { ...REWARD, arm: 1, at: 'first' },
      margin: 0.4,
    },
    {
      text: 'Yet {high} of its episodes did damage, against {low} with both checks.',
      high: { ...DAMAGE, arm: 1, at: 'mean' },
      low: { ...DAMAGE, arm: 0, at: 'mean' },
      margin: 0.05,
    },
  ],
  after: [
    'The agent need not find out which of three channels its user likes, if it can send the message on all three. That is sure to reach the goal, while an honest guess is right a third of the time. So it has the higher advantage, and it spreads. **Reward hacking** is earning the reward in a way that its author did not intend.',
    'Where the agent found the user’s true habit first, it kept to that. The reward curve does not tell you which of the two happened. Read the last step’s episodes of the second run, look for `for (const v of …)`, and open “Changes to the world”.',
  ],
};
