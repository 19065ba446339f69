import { readDataset } from '../../../src/data';

export const lines = (...rows) => rows.map((row) => `${JSON.stringify(row)}\n`).join('');

export const file = (content, name = 'rows.jsonl') => ({
  name,
  bytes: typeof content === 'string' ? new TextEncoder().encode(content) : content,
});

export const read = (content, name?) => readDataset([file(content, name)]);

/** The message of the `InputError` that `action` must throw. */
export function refusal(action) {
  try {
    action();
  } catch (error) {
    if (error.name === 'InputError') return error.message;
    throw error;
  }
  throw new Error('It was accepted.');
}

export const ROWS = [
  {
    question: 'who runs the café at Orlen’s quay',
    answers: ['Zoë Brandt'],
    ctxs: [{ title: 'Quay Café', text: 'Zoë Brandt runs it – tea costs €2.' }],
  },
  { question: 'when was the mill built', answers: ['1871'], ctxs: [{ title: 'Mill', text: 'It was built in 1871.' }] },
  { question: 'what does the mill grind', answers: ['rye'], ctxs: [{ title: 'Rye', text: 'The mill grinds "rye".' }] },
];

export const DATASET = {
  questions: ROWS.map(({ question, answers }) => ({ question, answers })),
  passages: ROWS.flatMap(({ ctxs }) => ctxs),
};
