import { DEMO, describeEnvironment } from '../descriptor';
import { search } from '../search/descriptor';

export const encyclopedia = describeEnvironment({
  name: 'encyclopedia',
  summary: 'search in generated facts',
  options: search.options,
  hasAnswers: true,
  asking: search.asking,
  presets: {
    search: {
      label: 'Demo: search an encyclopedia',
      about:
        'An agent searches an encyclopedia of invented facts, and must give the bare answer or say that there is none. ' +
        'The model is tiny and comes with this page: it was pretrained on scripted demonstrations from other editions, ' +
        'and knows no English beyond this world.',
      settings: {
        model: 'bundled:search-v1',
        ...DEMO,
        optimizer: { learningRate: 2e-3 },
        rollout: { maxTurns: 4, maxTurnTokens: 24, maxReplyTokens: 96, maxTokens: 384 },
        eval: { every: 3 },
        env: { results: 1 },
      },
      recipe: { inner: 128, layers: 3, updates: 1500, batchSize: 24 },
    },
  },
});
