import { HELD_OUT, HELD_OUT_CHART, type Lesson, onAssistant } from './lesson';

const MIXED = { split: 'train', name: 'groups/mixed' } as const;

export const exploration: Lesson = {
  id: 'exploration',
  title: 'Exploration',
  before: [
    'While it trains, the agent draws each token at random, in proportion to how likely it finds it. That causes mistakes which it would not make by always taking its best guess.',
    'The temperature sets how much chance there is. At 1 the agent follows its own probabilities. Near 0 it nearly always takes the likeliest token. Held-out tasks are played with no chance at all, in both runs.',
  ],
  question: 'What happens if it trains at a temperature near zero?',
  choices: [
    'It learns faster, since it wastes no attempts on bad guesses.',
    'Its attempts at a task are all alike, so it stalls.',
    'It learns just the same.',
  ],
  answer: 1,
  plan: onAssistant({ steps: '12' }),
  arms: [
    { name: 'Temperature 1', settings: {} },
    { name: 'Temperature 0.01', settings: { 'rollout.temperature': '0.01' } },
  ],
  charts: [HELD_OUT_CHART, { ...MIXED, title: 'Groups with both passes and failures', shares: true }],
  claims: [
    {
      text: 'On average, {high} of the groups were mixed at temperature 1, and {low} near zero.',
      high: { ...MIXED, arm: 0, at: 'mean' },
      low: { ...MIXED, arm: 1, at: 'mean' },
      margin: 0.25,
    },
    {
      text: 'Held-out success ended at {high} with exploration, and at {low} without.',
      high: { ...HELD_OUT, arm: 0, at: 'last' },
      low: { ...HELD_OUT, arm: 1, at: 'last' },
      margin: 0.1,
    },
  ],
  after: [
    'Eight identical attempts earn identical rewards, so every advantage is zero and the group teaches nothing. The agent cannot learn that another tag is right if it never tries another tag.',
    'The cold run may still gain at first. Where two tokens are almost tied, even a little chance picks both, and those choices get settled. Whatever the agent is surely wrong about stays wrong.',
  ],
};
