import { onJob, type TrainingLesson } from './lesson';

const WRITTEN = { split: 'train', name: 'tokens/written_share' } as const;
const TOP_TENTH = { split: 'train', name: 'tokens/top_tenth_movement' } as const;

export const tokens: TrainingLesson = {
  id: 'tokens',
  title: 'Which tokens learn',
  before: [
    'To the model, an episode is one long row of tokens: the instruction, its own code, the reply, and then more code. It chose only the tokens that it wrote, so only those are trained on.',
    'The reward does not say which of them mattered. Every token that the agent wrote in an episode gets that episode’s advantage, whether it is a bracket or the name of a folder.',
    'After each update, we give the step’s episodes to the model again, and measure how far the probability of each token moved.',
  ],
  question: 'All of an episode’s tokens get the same advantage. Do their probabilities all move as far?',
  choices: [
    'Yes, they move about equally.',
    'No. The last tokens move most, being nearest to the reward.',
    'No. A few tokens take nearly all of the change.',
  ],
  answer: 2,
  plan: onJob('assistant', { steps: '5', 'eval.every': '0' }),
  arms: [{ name: 'The usual settings', settings: {} }],
  charts: [
    { ...TOP_TENTH, title: 'The share of all change that fell on the tenth of tokens that moved most', shares: true },
    { ...WRITTEN, title: 'The share of all tokens that the agent wrote itself', shares: true },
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
    'Most tokens are no choice at all. After `apis.notes.add_note`, a bracket is certain, and a token that is already certain has almost no gradient. Besides, whatever all the rollouts of a group have in common is pushed up by some and down by others, and those pushes cancel.',
    'That leaves the real choices, such as whether to read the documentation first, or which tag to use. Press “Read its episodes”, and choose “How the update moved it” to see those tokens light up.',
  ],
};
