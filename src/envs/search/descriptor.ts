import { SHAPES_PROMPTS } from '../../core/setting-marks';
import { describeEnvironment } from '../descriptor';

export const search = describeEnvironment({
  name: 'search',
  summary: 'search in your passages',
  options: (z) => ({
    results: z
      .number()
      .int()
      .min(1)
      .max(20)
      .default(3)
      .describe('Passages that a search returns, or rows that a query shows.')
      .meta(SHAPES_PROMPTS),
    passageWords: z
      .number()
      .int()
      .min(5)
      .max(10000)
      .default(100)
      .describe('A longer passage is cut to the part that best fits the query.')
      .meta(SHAPES_PROMPTS),
  }),
  data: { kind: 'passages', wanted: 'questions and passages' },
  hasAnswers: true,
  asking: { field: 'question', blank: { answers: [], scope: null } },
  presets: {
    'search-qa': {
      label: 'A real model on your questions',
      about: 'A small language model learns to search your passages and answer your questions. Your data stays here.',
      // Sized for a laptop with no GPU.
      settings: {
        model: 'HuggingFaceTB/SmolLM2-135M-Instruct',
        tasksPerStep: 12,
        groupSize: 8,
        epochs: 1,
        minibatches: 3,
        optimizer: { learningRate: 3e-4 },
        rollout: { temperature: 0.8, maxTurns: 3, maxTurnTokens: 32, maxReplyTokens: 256, maxTokens: 512 },
        warmStart: { demonstrations: 24, batchSize: 2, learningRate: 1e-3 },
        eval: { every: 10, devTasks: 100, testTasks: 400 },
        env: { results: 1, passageWords: 50 },
      },
    },
  },
});
