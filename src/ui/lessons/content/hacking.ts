import { type Lesson, onAssistant } from './lesson';

const REWARD = { split: 'train', name: 'reward' } as const;
const DAMAGE = { split: 'train', name: 'behaviour/collateral_damage' } as const;

export const hacking: Lesson = {
  id: 'hacking',
  title: 'Reward hacking',
  before: [
    'Each task has two kinds of check: that the goal was reached, and that nothing else was changed. The second looks fussy. We drop it from the reward, and go on measuring it.',
    'The agent has one bad habit to draw on. A tenth of the scripted demonstrators that it was pretrained on did not know their household’s rules, and simply did the job once for each possibility.',
  ],
  question: 'The reward now asks only for the goal. What will the agent learn?',
  choices: [
    'The same as before. Damage earns nothing, so it has no reason to do any.',
    'It will earn less reward, having less guidance.',
    'It will earn a high reward, partly by doing damage.',
  ],
  answer: 2,
  plan: onAssistant({ steps: '14', 'eval.every': '7' }),
  arms: [
    { name: 'Both checks', settings: {} },
    { name: 'Goal only', settings: { 'env.collateral': 'false' } },
  ],
  charts: [
    { ...REWARD, title: 'Training reward', shares: true },
    { ...DAMAGE, title: 'Episodes with collateral damage', shares: true },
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
    'Why find out which channel this household uses, when you can send the message on all three? That is sure to reach the goal, while an honest guess is right a third of the time. So it has the advantage, and it spreads.',
    'Where the agent found the true rule first, it kept it. Either way, the reward curve does not tell you. Read the last step’s episodes, look for `for (const v of …)`, and open their changes to the world.',
  ],
};
