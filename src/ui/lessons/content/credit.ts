import { HELD_OUT, HELD_OUT_CHART, type Lesson, onAssistant } from './lesson';

export const credit: Lesson = {
  id: 'credit',
  title: 'Credit over many turns',
  before: [
    'An episode reads the docs, which is wise, and then uses the wrong tag, and fails. Its one reward blames both turns alike. That is the problem of credit.',
    'One cure is to pay each turn for the progress that it makes. Another is SALT: episodes of a group that took the very same turn share their credit for it, so reading the docs is judged by all that came of it.',
    'Held-out tasks are played with the same randomness as training here, which shows small differences that a best guess would hide.',
  ],
  question: 'How far behind is the plain reward at the last turn?',
  choices: [
    'Far behind. It cannot tell good turns from bad ones.',
    'Hardly at all. Over a group, the unfair blame cancels.',
    'It never learns to read the docs, since that turn earns nothing.',
  ],
  answer: 1,
  plan: onAssistant({ steps: '10', 'eval.temperature': '1' }),
  arms: [
    { name: 'Last turn only', settings: {} },
    { name: 'Each turn', settings: { 'reward.mode': 'turns' } },
    { name: 'SALT', settings: { stepCredit: 'salt' } },
  ],
  charts: [HELD_OUT_CHART],
  claims: [
    {
      text: 'With one reward at the end, held-out success went from {low} to {high}.',
      high: { ...HELD_OUT, arm: 0, at: 'last' },
      low: { ...HELD_OUT, arm: 0, at: 'first' },
      margin: 0.4,
    },
    {
      text: 'Over the whole curve it averaged {high}, and paying each turn {low}.',
      high: { ...HELD_OUT, arm: 0, at: 'mean' },
      low: { ...HELD_OUT, arm: 1, at: 'mean' },
      margin: -0.1,
    },
    {
      text: 'SALT averaged {low}.',
      high: { ...HELD_OUT, arm: 0, at: 'mean' },
      low: { ...HELD_OUT, arm: 2, at: 'mean' },
      margin: -0.1,
    },
  ],
  after: [
    'A turn that four episodes share is pushed four times, and the pushes add up to what SALT would have given it. Read SALT’s episodes, and look at the graph of a group: where paths share a box, they now share one advantage.',
    'These episodes have three turns. With thirty, paths part early and meet again later, and a cure has more to work with. Paying for each turn also needs a grader that can judge unfinished work.',
  ],
};
