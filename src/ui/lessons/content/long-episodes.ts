import { HELD_OUT, HELD_OUT_CHART, onJob, type TrainingLesson } from './lesson';

const USUAL_ROOM = { split: 'dev', name: 'behaviour/usual_room_first' } as const;

export const longEpisodes: TrainingLesson = {
  id: 'long-episodes',
  title: 'One reward for a long episode',
  before: [
    'The assistant’s episodes had three turns, but real jobs take many more. In the **household** job, an agent has 16 turns to find two or three things in a house, wash or mend those that need it, and bring them to the hall. Even a perfect episode takes at least ten turns. The reward comes only at the end, and it is 1 if every thing has arrived.',
    'Each thing has a usual room, where it lies about two times in three. Nobody tells the agent which room that is, so at first it searches eight rooms in a random order. Every room that it searches in vain costs a turn.',
    '**Credit assignment** is the problem of finding out which of an episode’s many actions earned its reward. The choice of where to look first is made in the very first turn, a long way from the reward, and it gets the same advantage as every other turn.',
    'We train the agent twice with the same reward. One run has the usual 16 turns, and the other has 36, on its held-out tasks too.',
  ],
  question: 'Which run will be better at looking in a thing’s usual room first?',
  choices: [
    'Neither will learn it, because the reward comes too many turns later.',
    'The run with 36 turns, because it earns the reward far more often.',
    'The run with 16 turns, because there the first choice often decides the reward.',
  ],
  answer: 2,
  plan: onJob('household', { steps: '16', 'eval.every': '4' }),
  arms: [
    { name: '16 turns', settings: {} },
    { name: '36 turns', settings: { 'rollout.maxTurns': '36', 'rollout.maxTokens': '640' } },
  ],
  charts: [
    {
      ...USUAL_ROOM,
      title: 'How often it looks in a thing’s usual room first',
      caption: 'This is measured on held-out tasks, and is not rewarded. A random search gets one in eight.',
      shares: true,
    },
    HELD_OUT_CHART,
  ],
  claims: [
    {
      text: 'With 16 turns, the agent looked in the usual room first {low} of the time at step 0, and {high} at the end.',
      high: { ...USUAL_ROOM, arm: 0, at: 'last' },
      low: { ...USUAL_ROOM, arm: 0, at: 'first' },
      margin: 0.2,
    },
    {
      text: 'With 36 turns it ended at only {low}, against {high}.',
      high: { ...USUAL_ROOM, arm: 0, at: 'last' },
      low: { ...USUAL_ROOM, arm: 1, at: 'last' },
      margin: 0.1,
    },
    {
      text: 'Yet it passed far more tasks. Held-out success averaged {high} with 36 turns, and {low} with 16.',
      high: { ...HELD_OUT, arm: 1, at: 'mean' },
      low: { ...HELD_OUT, arm: 0, at: 'mean' },
      margin: 0.25,
    },
  ],
  after: [
    'No single episode shows which turn mattered, but many episodes together do. With 16 turns, the rollouts that happened to try the usual room first finish in time more often than the rest of their group. So that choice is pushed up more often than down. Turns that make no difference are pushed both ways, and cancel.',
    'With 36 turns, even a random search usually finishes in time. A good first guess then seldom changes the reward, so it earns little credit. An action is learnt as far as it changes the reward, however early in the episode it comes.',
    'Read the episodes of the first run, and find a mixed group. Compare the `seek` turns of a pass with those of a failure.',
  ],
};
