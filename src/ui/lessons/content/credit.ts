import { HELD_OUT, HELD_OUT_CHART, onJob, type TrainingLesson } from './lesson';

const likeThePlainRun = (arm: number) =>
  ({ high: { ...HELD_OUT, arm, at: 'mean' }, low: { ...HELD_OUT, arm: 0, at: 'mean' }, within: 0.06 }) as const;

export const credit: TrainingLesson = {
  id: 'credit',
  version: 2,
  title: 'Credit over many turns',
  before: [
    'In the household, an episode may find its first thing at once, and then waste its turns on the second and fail. Its one reward blames all 16 turns alike, including the good ones. Two published methods try to improve credit assignment, by sharing out that same reward more fairly.',
    '**SALT** looks for rollouts of a group that took the same action after the same recent turns, and gives that action their mean advantage. **GiGPO** compares the turns of a group that followed the same reply, and gives extra credit to those that led to the reward sooner or more often. For comparison, one more run changes the reward itself. It is paid along the way, with a share for each thing that reaches the hall.',
    '**GRPO** is a widely used RL method, which divides each advantage by the standard deviation of its group’s rewards. All four runs use it, with the same learning rate and the same number of episodes.',
  ],
  question: 'The plain run blames all turns alike. Averaged over its curve, how far behind SALT and GiGPO will it be?',
  choices: [
    'It will be far behind, since it cannot tell good turns from bad ones.',
    'It will be within a few percentage points, since the unfair blame cancels over many episodes.',
    'It will learn nothing, since 16 turns are too many for one reward.',
  ],
  answer: 1,
  plan: onJob('household', { steps: '12', 'eval.every': '4', method: 'grpo', 'optimizer.learningRate': '0.004' }),
  arms: [
    { name: 'Plain', settings: {} },
    { name: 'Paid along the way', settings: { 'reward.mode': 'turns' } },
    { name: 'SALT', settings: { stepCredit: 'salt' } },
    { name: 'GiGPO', settings: { stepCredit: 'gigpo' } },
  ],
  charts: [HELD_OUT_CHART],
  claims: [
    {
      text: 'In the plain run, held-out success went from {low} to {high}.',
      high: { ...HELD_OUT, arm: 0, at: 'last' },
      low: { ...HELD_OUT, arm: 0, at: 'first' },
      margin: 0.15,
    },
    { text: 'Over the whole curve it averaged {low}, and SALT averaged {high}.', ...likeThePlainRun(2) },
    { text: 'GiGPO averaged {high}, against the same {low}.', ...likeThePlainRun(3) },
    {
      text: 'The run that was paid along the way learnt too, and went from {low} to {high}.',
      high: { ...HELD_OUT, arm: 1, at: 'last' },
      low: { ...HELD_OUT, arm: 1, at: 'first' },
      margin: 0.15,
    },
  ],
  after: [
    'A good turn is blamed in one rollout and praised in another, and the update adds all those pushes together. That sum is already much like the mean that SALT works out. Read SALT’s episodes, and look at “The group as a graph”. Each box is a turn that several rollouts took alike, and it now has a single advantage.',
    'A gap of a few points can come from the seed alone, so it takes several seeds to tell whether it is real. We ran this experiment on five. GiGPO ended ahead of the plain run on all of them, by 7 points on average, so its gain is small but probably real. SALT ended ahead on two, and gained 1 point on average, which could well be luck.',
    'Paying along the way tells the agent something new, since it rewards half an errand. Whether that shows depends on the seed. On our five, it ended anywhere from 2 to 18 points ahead of the plain run. It also needs a program that can judge unfinished work, which many jobs do not have.',
  ],
};
