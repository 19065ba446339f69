import { HELD_OUT, HELD_OUT_CHART, type Lesson, onAssistant } from './lesson';

export const reward: Lesson = {
  id: 'reward',
  title: 'An episode and a checkable reward',
  before: [
    'An episode is one attempt at one task. The agent reads an instruction, writes some code, sees what it printed, and writes again, until it is done or out of turns.',
    'Then a program looks at the world that the agent left behind. Is the note there, with this household’s tag? Was anything else touched? If every check passes the reward is 1, and otherwise 0. Nobody says which line was wrong, or what the right one was.',
    'We train the same agent twice. The second time, each step’s rewards are dealt out at random among its episodes: just as many ones and zeros, but not to those who earned them.',
  ],
  question: 'Is one bit at the end of an episode enough to learn from?',
  choices: [
    'No. Without examples of the right code, neither agent improves.',
    'Yes, but only when the bit belongs to the episode that earned it.',
    'Both improve, since both get the same practice and the same total reward.',
  ],
  answer: 1,
  plan: onAssistant({ steps: '10' }),
  arms: [
    { name: 'Earned rewards', settings: {} },
    { name: 'Shuffled rewards', settings: { 'reward.shuffle': 'true' } },
  ],
  charts: [HELD_OUT_CHART],
  claims: [
    {
      text: 'With earned rewards, held-out success went from {low} to {high}.',
      high: { ...HELD_OUT, arm: 0, at: 'last' },
      low: { ...HELD_OUT, arm: 0, at: 'first' },
      margin: 0.25,
    },
    {
      text: 'With shuffled rewards it ended at {low}, against {high}.',
      high: { ...HELD_OUT, arm: 0, at: 'last' },
      low: { ...HELD_OUT, arm: 1, at: 'last' },
      margin: 0.25,
    },
  ],
  after: [
    'The agent already does the right thing now and then, by chance. The reward only has to point at those episodes, and the update makes everything in them a little likelier. What the passes have in common adds up, and the rest cancels out.',
    'The shuffled run may rise at first, but that is luck. The untrained agent finds a few tags, lists or folders almost equally likely, and on held-out tasks it always takes the likeliest. Any small push can tip such a tie, and a tie that tips the right way wins all the tasks of that kind at once.',
    'Shuffled rewards point at nothing, so the weights go on wandering, most often for the worse, and the lucky guesses tip away again. That makes shuffling a cheap control: a gain that survives it did not come from your reward.',
  ],
};
