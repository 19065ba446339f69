import { type Lesson, onAssistant } from './lesson';

const WRITTEN = { split: 'train', name: 'tokens/written_share' } as const;
const TOP_TENTH = { split: 'train', name: 'tokens/top_tenth_movement' } as const;

export const tokens: Lesson = {
  id: 'tokens',
  title: 'Which tokens learn',
  before: [
    'To the model, an episode is one long row of tokens: the instruction, its own code, the tool’s replies, more code. It chose only its own, so only those are trained on.',
    'The reward does not say which of them mattered. Every token that the agent wrote in an episode gets the same advantage, the brackets as much as the name of the folder.',
    'After each update we score the step’s episodes again, and measure how far each token’s probability moved.',
  ],
  question: 'All of an episode’s tokens get the same advantage. Do they all move as much?',
  choices: [
    'Yes, about equally.',
    'No. The last tokens move most, being nearest to the reward.',
    'No. A few tokens take nearly all of the change.',
  ],
  answer: 2,
  plan: onAssistant({ steps: '5', 'eval.every': '0' }),
  arms: [{ name: 'The usual settings', settings: {} }],
  charts: [
    { ...TOP_TENTH, title: 'The share of all change that fell on a tenth of the agent’s tokens', shares: true },
    { ...WRITTEN, title: 'The share of the tokens that the agent wrote', shares: true },
  ],
  claims: [
    {
      text: 'The agent wrote {low} of the tokens. The rest were only read.',
      high: 1,
      low: { ...WRITTEN, arm: 0, at: 'mean' },
      margin: 0.25,
    },
    {
      text: 'A tenth of its tokens took {high} of the change. An even spread would give {low}.',
      high: { ...TOP_TENTH, arm: 0, at: 'mean' },
      low: 0.1,
      margin: 0.7,
    },
  ],
  after: [
    'Most tokens are no choice at all. After `apis.notes.add_note` a bracket is certain, and a certain token has almost no gradient. What all episodes of a group share is also pushed up and down alike, and cancels.',
    'That leaves the forks in the road: whether to read the docs, which parameter to try, which tag to use. Read the episodes, and choose “How the update moved it” to see them light up.',
  ],
};
