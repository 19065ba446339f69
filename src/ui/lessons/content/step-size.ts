import { HELD_OUT, HELD_OUT_CHART, type Lesson, onAssistant } from './lesson';

const KL = { split: 'train', name: 'kl' } as const;

export const stepSize: Lesson = {
  id: 'step-size',
  title: 'Too large a step',
  before: [
    'Rollouts are costly, so it is tempting to learn more from each batch. Here the learning rate is four times the usual, and each batch is used four times over.',
    'Two brakes are common. The clip stops pushing a token once its probability has moved by a tenth since the batch was drawn. The KL term pulls the agent back towards how it was at step 0, harder the further it has gone.',
    'In the first two runs `kl` is a millionth, which measures that distance and pulls next to nothing.',
  ],
  question: 'What happens with no brake?',
  choices: [
    'It learns the same, only sooner.',
    'It wrecks what the model already knew.',
    'It learns its training tasks, but fails on new ones.',
  ],
  answer: 1,
  plan: onAssistant({ steps: '4', epochs: '4', 'optimizer.learningRate': '0.012', 'eval.every': '1', kl: '0.000001' }),
  arms: [
    { name: 'No brake', settings: { clip: 'false' } },
    { name: 'Clip', settings: {} },
    { name: 'Clip and KL', settings: { kl: '0.2' } },
  ],
  charts: [HELD_OUT_CHART, { ...KL, title: 'Distance from step 0 (KL)', shares: false }],
  claims: [
    {
      text: 'With no brake, held-out success went from {high} to {low}.',
      high: { ...HELD_OUT, arm: 0, at: 'first' },
      low: { ...HELD_OUT, arm: 0, at: 'last' },
      margin: 0.2,
    },
    {
      text: 'With the clip it ended at {high}, against {low}.',
      high: { ...HELD_OUT, arm: 1, at: 'last' },
      low: { ...HELD_OUT, arm: 0, at: 'last' },
      margin: 0.25,
    },
    {
      text: 'The KL term kept the agent nearer to its start: {low}, against {high} with the clip alone.',
      high: { ...KL, arm: 1, at: 'last' },
      low: { ...KL, arm: 2, at: 'last' },
      margin: 0,
      plain: true,
    },
  ],
  after: [
    'A gradient says which way is better just here. Far along it, the same weights that chose a tag also break the spelling of the code. Then every episode fails, no group is mixed, and nothing points the way back. Read the first run’s last episodes.',
    'The clip limits each step, but not where many steps lead, so at this rate a longer run can still decay. The KL term limits the whole journey, at the price of holding back good changes too. Neither replaces a sane learning rate.',
  ],
};
