import { HELD_OUT, HELD_OUT_CHART, onJob, type TrainingLesson } from './lesson';

const KL = { split: 'train', name: 'kl' } as const;

export const stepSize: TrainingLesson = {
  id: 'step-size',
  title: 'Too large a step',
  before: [
    'The **learning rate** sets how far each update moves the weights. Rollouts take time to play, so it is tempting to learn more from each batch of them. Here the learning rate is four times the usual one, and each batch is used for four updates instead of two.',
    'Two brakes are common. The **clip** stops pushing a token once its probability has changed by a tenth of what it was when the batch was played. **KL**, short for Kullback–Leibler divergence, measures how far the policy has moved from where it was at step 0. The second brake is a penalty on KL, which pulls the agent back harder the further it has gone.',
    'The setting `kl` is the strength of that penalty. In the first two runs it is a millionth, so that the distance is measured but has next to no effect.',
  ],
  question: 'What happens with no brake?',
  choices: [
    'The agent learns the same, only sooner.',
    'The agent loses even what it already knew.',
    'The agent learns its training tasks, but fails on new ones.',
  ],
  answer: 1,
  plan: onJob('assistant', {
    steps: '4',
    epochs: '4',
    'optimizer.learningRate': '0.012',
    'eval.every': '1',
    kl: '0.000001',
  }),
  arms: [
    { name: 'No brake', settings: { clip: 'false' } },
    { name: 'Clip', settings: {} },
    { name: 'Clip and KL', settings: { kl: '0.2' } },
  ],
  charts: [HELD_OUT_CHART, { ...KL, title: 'How far the policy has moved from step 0 (KL)', shares: false }],
  claims: [
    {
      text: 'With no brake, held-out success went from {high} to {low}.',
      high: { ...HELD_OUT, arm: 0, at: 'first' },
      low: { ...HELD_OUT, arm: 0, at: 'last' },
      margin: 0.2,
    },
    {
      text: 'With the clip it ended at {high}, against {low} with no brake.',
      high: { ...HELD_OUT, arm: 1, at: 'last' },
      low: { ...HELD_OUT, arm: 0, at: 'last' },
      margin: 0.25,
    },
    {
      text: 'With both brakes the policy stayed near its start. Its KL ended at {low}, against {high} with no brake.',
      high: { ...KL, arm: 0, at: 'last' },
      low: { ...KL, arm: 2, at: 'last' },
      margin: 1,
      plain: true,
    },
  ],
  after: [
    'A gradient says which way is better only close to where it was measured. Far along it, the same weights that chose a tag also break the spelling of the code. Then every episode fails, no group is mixed, and nothing points the way back. Read the first run’s last episodes to see this.',
    'The clip limits each step, but not where many steps lead. With the clip alone, some seeds stay close for these four steps, while others have begun to drift and get worse. The penalty on KL limits the whole distance, at the price of holding back good changes too. Neither replaces a sensible learning rate.',
  ],
};
