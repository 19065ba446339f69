import { HELD_OUT, HELD_OUT_CHART, onJob, type TrainingLesson } from './lesson';

const MIXED = { split: 'train', name: 'groups/mixed' } as const;

export const exploration: TrainingLesson = {
  id: 'exploration',
  title: 'Exploration',
  before: [
    'A **token** is a word or a piece of a word, and a language model writes one token at a time. The **policy** is the agent’s way of choosing, that is, the probability that it gives to each possible next token. While it trains, the agent draws each token at random with those probabilities. That causes mistakes which it would not make by always taking the likeliest token. **Exploration** means trying actions other than the one that now seems best.',
    'The **temperature** sets how much chance there is in drawing a token: at 1 the agent follows its policy exactly, and near 0 it almost always takes the likeliest token. We train once at each of these. Both runs play their held-out tasks with no chance at all.',
    'A group is **mixed** if some of its rollouts passed and some failed. The second chart counts those groups.',
  ],
  question: 'What happens if the agent trains at a temperature near zero?',
  choices: [
    'It learns faster, since it wastes no attempts on bad guesses.',
    'Its attempts at a task are all alike, so it stalls.',
    'It learns just the same.',
  ],
  answer: 1,
  plan: onJob('assistant', { steps: '12' }),
  arms: [
    { name: 'Temperature 1', settings: {} },
    { name: 'Temperature 0.01', settings: { 'rollout.temperature': '0.01' } },
  ],
  charts: [HELD_OUT_CHART, { ...MIXED, title: 'Mixed groups, with both passes and failures', shares: true }],
  claims: [
    {
      text: 'On average, {high} of the groups were mixed at temperature 1, and {low} near zero.',
      high: { ...MIXED, arm: 0, at: 'mean' },
      low: { ...MIXED, arm: 1, at: 'mean' },
      margin: 0.25,
    },
    {
      text: 'Held-out success ended at {high} after training at temperature 1, and at {low} after training near zero.',
      high: { ...HELD_OUT, arm: 0, at: 'last' },
      low: { ...HELD_OUT, arm: 1, at: 'last' },
      margin: 0.1,
    },
  ],
  after: [
    'Eight identical rollouts earn identical rewards, so every advantage is zero and the group teaches nothing. Only mixed groups teach. The agent needs exploration, because it cannot learn that another tag is right if it never tries another tag.',
    'The run near zero may still gain at first. Where two tokens are almost tied, even a little chance picks both, and those choices get settled. But where the agent is both sure and wrong, it stays wrong.',
  ],
};
