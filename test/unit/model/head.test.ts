/** What a config says, against what the model is. */
import * as tf from '@tensorflow/tfjs';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { withStoredHead } from '../../../src/model/load';
import { loadPolicy } from '../../../src/model/policy';
import { parseShape } from '../../../src/model/shape';
import { resolveConfig } from '../../../src/settings/resolve';
import { openBackend } from '../../../src/tensor/backend';
import { llamaConfig, memorySource, randomTensors, safetensors } from '../../support/random-model';

let backend: Awaited<ReturnType<typeof openBackend>>;
beforeAll(async () => {
  backend = await openBackend('simd');
});
afterAll(() => backend.dispose());

const [EMBEDDING, HEAD] = ['model.embed_tokens.weight', 'lm_head.weight'];
const { [HEAD]: head, [EMBEDDING]: embedding, ...blocks } = randomTensors(llamaConfig());

function modelOf(tied: boolean, tables: object, sharded = false) {
  const weight_map = Object.fromEntries([
    ...Object.keys(blocks).map((name) => [name, 'a']),
    ...Object.keys(tables).map((name) => [name, name]),
  ]);
  const shards = Object.fromEntries(
    Object.entries(tables).map(([name, table]) => [name, safetensors({ [name]: table })]),
  );
  return memorySource({
    'config.json': llamaConfig({ tie_word_embeddings: tied }),
    ...(sharded
      ? { 'model.safetensors.index.json': JSON.stringify({ weight_map }), a: safetensors(blocks), ...shards }
      : { 'model.safetensors': safetensors({ ...tables, ...blocks }) }),
  });
}

async function measured(source, extra) {
  const before = tf.memory().numTensors;
  const settings = resolveConfig([{ model: 'toy', lora: { rank: 1 }, rollout: { maxTokens: 16 } }, extra]);
  const policy = await loadPolicy(source, settings, backend, { episodes: 1 });
  const scores = await policy.learner.score([{ tokens: Int32Array.of(3, 200, 9), targets: Int32Array.of(1, 2) }], 1);
  policy.dispose();
  expect(tf.memory().numTensors).toBe(before);
  return { scores, weights: policy.plan.base.map(({ key }) => key) };
}

test.each([
  ['a head of its own uses it', { [HEAD]: head, [EMBEDDING]: embedding }, false],
  ['a copy of the embedding stays tied', { [HEAD]: embedding, [EMBEDDING]: embedding }, true],
  ['only a head uses it for both', { [HEAD]: embedding }, true],
])('a tied model that stores %s', async (_name, tables, tied) => {
  const right = modelOf(tied, tied ? { [EMBEDDING]: embedding } : tables);
  for (const [sharded, extra] of [
    [false, {}],
    [true, { baseWeights: 'int8' }],
    [true, { tuning: 'full' }],
  ] as const) {
    const source = modelOf(true, tables, sharded);
    expect(await measured(source, extra)).toEqual(await measured(right, extra));
    expect(JSON.parse(await (await withStoredHead(source)).text('config.json')).tie_word_embeddings).toBe(tied);
  }
});

test.each([
  [{ max_window_layers: 2 }, true],
  [{ layer_types: ['full_attention', 'full_attention'] }, true],
  [{ sliding_window: null }, true],
  [{ sliding_window: 2048 }, true],
  [{ model_type: 'llama' }, true],
  [{}, false],
  [{ model_type: 'qwen3', max_window_layers: 2, layer_types: ['full_attention', 'sliding_attention'] }, false],
])('use_sliding_window with %j loads: %s', (fields, loads) => {
  const config = llamaConfig({
    model_type: 'qwen2',
    use_sliding_window: true,
    sliding_window: 8,
    max_window_layers: 1,
    ...fields,
  });
  if (loads) expect(parseShape(config, 'toy').layers).toBe(2);
  else expect(() => parseShape(config, 'toy')).toThrow('sliding-window');
});
