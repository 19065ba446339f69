import { SHAPES_PROMPTS } from '../../core/setting-marks';
import { describeEnvironment } from '../descriptor';
import { search } from '../search/descriptor';

export const sql = describeEnvironment({
  name: 'sql',
  summary: 'questions about your database',
  options: (z) => ({
    results: search.options(z).results,
    tables: z
      .string()
      .min(1)
      .optional()
      .describe('The tables of your database that the model is shown, with commas between. Unset, all of them.')
      .meta(SHAPES_PROMPTS),
    queryBudget: z
      .number()
      .int()
      .min(1)
      .max(2000)
      .optional()
      .describe('Millions of instructions that a query may take. Unset, 15 and 4 more for each MB of the database.')
      .meta(SHAPES_PROMPTS),
    stopAtRows: z
      .boolean()
      .optional()
      .describe('End an episode as soon as a query returns rows, which makes training cheaper. Unset, it goes on.'),
    callExample: z
      .enum(['json', 'tags'])
      .optional()
      .describe('How the prompt shows a call. Use `tags` for a model whose template has no tools. Unset, as JSON.')
      .meta(SHAPES_PROMPTS),
    today: z.iso
      .date('Write a date as 2026-01-31')
      .optional()
      .describe('The date that a query gets for `now`, so that a run can be repeated. Unset, 2026-01-01.')
      .meta(SHAPES_PROMPTS),
  }),
  data: { kind: 'databases', wanted: 'questions with gold queries, and the SQLite file that they are about' },
  longSolutions: true,
  asking: { field: 'question', blank: { hint: '' } },
  stopOption: 'stopAtRows',
  presets: {
    sql: {
      label: 'A real model on your database',
      about:
        'A small language model learns to answer questions from your SQLite database. It writes a query, reads the rows ' +
        'or the error, and may try again. It is rewarded when its rows match those of your gold query, which it never ' +
        'sees. The database is only read, and your data stays here.',
      settings: {
        model: 'ibm-granite/granite-4.0-350m',
        steps: 69,
        curriculum: 'adaptive',
        tasksPerStep: 12,
        groupSize: 6,
        epochs: 1,
        tracedGroups: 0,
        lora: { rank: 8, alpha: 32 },
        optimizer: { learningRate: 8e-5, warmupSteps: 3, decayAfter: 40 },
        rollout: {
          temperature: 1.2,
          maxTurns: 2,
          maxTurnTokens: 96,
          maxReplyTokens: 96,
          maxTokens: 2048,
          timeoutSeconds: 600,
        },
        reward: { parts: 'reward=1, first_try=0.1' },
        eval: { every: 10, devTasks: 100, testTasks: 400 },
        env: { results: 5 },
        engine: { arithmetic: 'int8' },
      },
    },
  },
});
