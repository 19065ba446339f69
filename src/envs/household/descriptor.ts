import { SHAPES_PROMPTS } from '../../core/setting-marks';
import { DEMO, describeEnvironment } from '../descriptor';

/** The limit that makes it matter where the agent looks first. */
export const TURNS = 16;

export const household = describeEnvironment({
  name: 'household',
  summary: 'errands in a house',
  options: (z) => ({
    explainMoves: z
      .boolean()
      .optional()
      .describe('Open with a system message that lists the household’s moves. The bundled model cannot read it.')
      .meta(SHAPES_PROMPTS),
  }),
  gradesTurns: true,
  asking: { field: 'request' },
  forStrangers: { explainMoves: true },
  unstated:
    'Each thing is usually left in one room, and sometimes in one of two others. No task says which. The agent must ' +
    'learn that from rewards, because there are too few turns to search everywhere. “A solution” knows the rooms.',
  presets: {
    household: {
      label: 'Demo: errands in a house',
      about:
        'An agent has 16 turns to find things in a house, wash or mend them, and bring them to the hall. It is paid only ' +
        'at the end, and must learn where to look first. The model is tiny and comes with this page: it was pretrained ' +
        'on scripted searches of other houses, and knows no English beyond this world.',
      settings: {
        model: 'bundled:household-v1',
        ...DEMO,
        steps: 60,
        tracedGroups: 2,
        optimizer: { learningRate: 2e-3 },
        rollout: { maxTurns: TURNS, maxTurnTokens: 8, maxReplyTokens: 32, maxTokens: 320 },
        eval: { every: 6, temperature: 1 },
      },
      sizes: [
        ['bundled:household-v1', 'Full: 105k parameters'],
        ['bundled:household-small-v1', 'Small: 11k parameters'],
        ['bundled:household-tiny-v1', 'Tiny: 4k parameters, hardly learns'],
      ],
      recipe: {
        inner: 128,
        layers: 2,
        tokenizerSample: 300,
        updates: 1200,
        batchSize: 16,
        matrixRate: 0.002,
        otherRate: 0.01,
      },
    },
  },
});
