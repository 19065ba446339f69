import * as tf from '@tensorflow/tfjs';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { countOf } from '../../../src/model/layout';
import { loadWeights } from '../../../src/model/load';
import { planMemory } from '../../../src/model/plan';
import { loadPolicy } from '../../../src/model/policy';
import { parseShape } from '../../../src/model/shape';
import { resolveConfig } from '../../../src/settings/resolve';
import { openBackend } from '../../../src/tensor/backend';
import { largestGap } from '../../support/model-checks';
import {
  llamaConfig,
  memorySource,
  randomModel,
  randomTensors,
  roundedModel,
  safetensors,
} from '../../support/random-model';

let backend: Awaited<ReturnType<typeof openBackend>>;
beforeAll(async () => {
  backend = await openBackend('simd');
});
afterAll(() => backend.dispose());

const settings = (extra = {}) =>
  resolveConfig([{ model: 'toy', lora: { rank: 1 }, rollout: { maxTokens: 16 } }, extra]);
const model = randomModel();
const weights = model['model.safetensors'];
const { 'model.norm.weight': norm, ...others } = randomTensors(llamaConfig());

test.each([
  [
    'another family',
    { 'config.json': llamaConfig({ model_type: 'gemma2' }) },
    /"gemma2" is not supported.*Choose a Llama/,
  ],
  ['other RoPE scaling', { 'config.json': llamaConfig({ rope_scaling: { type: 'yarn' } }) }, /"yarn" is not supported/],
  [
    'a sliding window',
    {
      'config.json': llamaConfig({
        model_type: 'qwen2',
        use_sliding_window: true,
        sliding_window: 8,
        max_window_layers: 1,
      }),
    },
    /sliding-window/,
  ],
  ['quantised weights', { 'config.json': llamaConfig({ quantization_config: { bits: 4 } }) }, /quantised/],
  ['an odd width', { 'config.json': llamaConfig({ hidden_size: 30 }) }, /hidden_size in config\.json/],
  ['a cut-off config', { 'config.json': llamaConfig().slice(0, 20) }, /config\.json is cut off/],
  ['no config', { 'config.json': undefined }, /has no config\.json/],
  ['no weights', { 'model.safetensors': undefined }, /has no model\.safetensors/],
  [
    'cut-off weights',
    { 'model.safetensors': weights.subarray(0, -10) },
    /model\.safetensors is cut off after \d+ of \d+ bytes\. Download/,
  ],
  ['a cut-off header', { 'model.safetensors': weights.subarray(0, 50) }, /is cut off after 50 bytes/],
  [
    'a web page',
    { 'model.safetensors': new TextEncoder().encode('<!doctype html><p>Hello') },
    /not a safetensors file/,
  ],
  ['a missing tensor', { 'model.safetensors': safetensors(others) }, /lack model\.norm\.weight/],
  [
    'an integer tensor',
    { 'model.safetensors': safetensors({ ...others, 'model.norm.weight': { ...norm, dtype: 'I32' } }) },
    /stored as I32/,
  ],
  [
    'the config of another model',
    { 'config.json': llamaConfig({ intermediate_size: 72 }) },
    /has shape \[64,32\].*implies \[72,32\]/,
  ],
  [
    'a broken index',
    { 'model.safetensors': undefined, 'model.safetensors.index.json': '{"weight' },
    /index\.json is cut off/,
  ],
])('%s is refused with the cause, and takes no memory', async (_name, files, message) => {
  const before = tf.memory().numTensors;
  for (const sized of [true, false]) {
    const loading = loadPolicy(memorySource({ ...model, ...files }, { sized }), settings(), backend, { episodes: 1 });
    await expect(loading).rejects.toMatchObject({ name: 'InputError', message: expect.stringMatching(message) });
  }
  expect(tf.memory().numTensors).toBe(before);
});

test.each([
  ['the single file beside a stale index', {}, ['model.safetensors']],
  ['the index where there is no single file', { 'model.safetensors': undefined, part: weights }, ['part']],
])('reads %s', async (_name, files, expected) => {
  const index = JSON.stringify({ weight_map: { 'model.norm.weight': 'part' } });
  const read = new Set();
  await loadWeights(memorySource({ ...model, 'model.safetensors.index.json': index, ...files }), {
    baseWeights: 'original',
    plan: () => [],
    receive: async () => {},
    onProgress: (file) => read.add(file),
  });
  expect([...read]).toEqual(expected);
});

test('a table in shards gives the scores, gradients and draws of a whole one', async () => {
  const source = memorySource(randomModel({ vocab_size: 1001 }));
  const batch = [{ tokens: Int32Array.of(3, 1000, 255, 256, 700, 9), targets: Int32Array.of(1, 2, 3, 4, 5) }];
  const run = async (limits) => {
    const policy = await loadPolicy(source, settings(), { ...backend, ...limits }, { episodes: 1 });
    const request = { tokens: batch[0].tokens, maxTokens: 6, temperature: 1, key: 1, stopTokens: [] };
    const [{ tokens }] = await policy.sampler.sample([request], new AbortController().signal);
    const { scores } = await policy.learner.accumulate(batch, 1, (logprobs) => logprobs.sum());
    const gradient = await policy.parameters.gradient();
    policy.dispose();
    return { tokens, scores, gradient, shards: policy.plan.base.filter(({ key }) => key.startsWith('head')).length };
  };
  const [whole, sharded] = [await run({}), await run({ maxTensorBytes: 32768 })];
  expect([whole.shards, sharded.shards]).toEqual([1, 4]);
  expect([sharded.tokens, sharded.scores]).toEqual([whole.tokens, whole.scores]);
  expect(largestGap(sharded.gradient, whole.gradient)).toBeLessThan(1e-5);
});

describe('a quantised base', () => {
  const batch = [{ tokens: Int32Array.of(3, 4000, 255, 256, 2049, 9), targets: Int32Array.of(1, 2, 3, 4, 5) }];
  async function load(files, extra, limits = {}) {
    const before = tf.memory().numBytes;
    const policy = await loadPolicy(memorySource(files), settings(extra), { ...backend, ...limits }, { episodes: 1 });
    const bytes = tf.memory().numBytes - before;
    const scores = await policy.learner.score(batch, 1);
    policy.dispose();
    return { bytes, scores, matrices: policy.plan.base.filter(({ kind }) => kind === 'matrix') };
  }

  test('takes 5 bits a number, and is rounded alike whole, in slices and in shards', async () => {
    const files = randomModel({ vocab_size: 4001, hidden_size: 48 });
    const exact = await load(await roundedModel(memorySource(files), 'int4'), {});
    const sliced = await load(files, { baseWeights: 'int4' });
    const sharded = await load(files, { baseWeights: 'int4' }, { maxTensorBytes: 32768 });
    expect(sharded.matrices.length).toBe(sliced.matrices.length + 6);
    expect([sliced.scores, sharded.scores]).toEqual([exact.scores, exact.scores]);
    expect((exact.bytes - sliced.bytes) / countOf(exact.matrices)).toBeCloseTo(4 - 5 / 8, 3);
  });

  test('is refused with full tuning, and where a weight is not finite', async () => {
    await expect(load(model, { baseWeights: 'int8', tuning: 'full' })).rejects.toThrow(/freezes none.*tuning=lora/);
    const tensors = randomTensors(llamaConfig());
    tensors['lm_head.weight'].values[77] = Number.NaN;
    const before = tf.memory().numTensors;
    await expect(
      load({ ...model, 'model.safetensors': safetensors(tensors) }, { baseWeights: 'int8' }),
    ).rejects.toThrow(/lm_head\.weight holds a number that is not finite/);
    expect(tf.memory().numTensors).toBe(before);
  });
});

test('a token outside the vocabulary is refused before a kernel reads past the table', async () => {
  const policy = await loadPolicy(memorySource(model), settings(), backend, { episodes: 1 });
  await expect(policy.learner.score([{ tokens: Int32Array.of(1, 288), targets: Int32Array.of(1) }], 1)).rejects.toThrow(
    /Token 288 is outside/,
  );
  policy.dispose();
});

describe('the memory plan', () => {
  const shapeOf = (
    hidden_size,
    num_hidden_layers,
    num_attention_heads,
    num_key_value_heads,
    intermediate_size,
    vocab_size,
  ) =>
    parseShape(
      llamaConfig({
        hidden_size,
        num_hidden_layers,
        num_attention_heads,
        num_key_value_heads,
        intermediate_size,
        vocab_size,
        tie_word_embeddings: true,
      }),
      'toy',
    );
  const [halfBillion, threeBillion] = [shapeOf(896, 24, 14, 2, 4864, 151936), shapeOf(3072, 28, 24, 8, 8192, 128256)];
  const gpu = { name: 'webgpu', maxTensorBytes: 2 ** 27, memoryBytes: 2 ** 32, bucket: (rows) => rows };
  const plan = (shape, extra = {}) =>
    planMemory(shape, 'bf16', settings({ rollout: { maxTokens: 1024 }, lora: { rank: 16 }, ...extra }), 32, gpu);

  test('shards a large embedding to fit default limits', () => {
    const { base, cacheSlots } = plan(halfBillion);
    expect(base.filter(({ key }) => key.startsWith('embedding'))).toHaveLength(3);
    expect(Math.max(...base.map(({ rows, columns }) => 2 * rows * columns))).toBeLessThanOrEqual(2 ** 27);
    expect(cacheSlots).toBe(32 * 1024 + 1);
  });

  test('simd decodes 128 rows of a large vocabulary, unless memory is short', () => {
    const simd = { ...gpu, name: 'simd', maxTensorBytes: 2 ** 30 };
    const rowsIn = (memoryMiB) =>
      planMemory(halfBillion, 'bf16', settings({ rollout: { maxTokens: 256 }, engine: { memoryMiB } }), 128, simd)
        .decodeRows;
    expect([rowsIn(3840), rowsIn(1200), plan(halfBillion).decodeRows]).toEqual([128, 32, 32]);
  });

  test('wide passes take as many rows as memory and a tensor allow, and a run without them keeps its sizes', () => {
    const sizesOn = (device, engine = { memoryMiB: 8192 }, episodes = 256) => {
      const wanted = settings({ rollout: { maxTokens: 256 }, lora: { rank: 16 }, engine });
      const { decodeRows, prefillRows, peakBytes } = planMemory(halfBillion, 'bf16', wanted, episodes, device);
      expect(peakBytes).toBeLessThanOrEqual(engine.memoryMiB * 2 ** 20);
      return [decodeRows, prefillRows];
    };
    const wide = { ...gpu, widePasses: true, bucket: (rows) => 2 ** Math.ceil(Math.log2(rows)) };
    expect(sizesOn({ ...wide, widePasses: false })).toEqual([32, 256]);
    expect(sizesOn(wide)).toEqual([128, 2048]);
    expect(sizesOn({ ...wide, maxTensorBytes: 2 ** 30 })).toEqual([256, 2048]);
    expect(sizesOn(wide, { memoryMiB: 8192, microBatchTokens: 600 }, 40)).toEqual([64, 512]);
    expect(sizesOn(wide, { memoryMiB: 1400 })).toEqual([32, 128]);
  });

  test('holds the cache and the activations together where both fit, unless a teacher needs the room', () => {
    const roomy = { engine: { memoryMiB: 8192 } };
    const [both, turns] = [plan(halfBillion, roomy), plan(halfBillion, { ...roomy, teacher: { model: 'large' } })];
    expect([both.takesTurns, turns.takesTurns]).toEqual([false, true]);
    expect(both.peakBytes - turns.peakBytes).toBeGreaterThan(32 * 1024 * 24 * 512); // The cache.
    expect(plan(halfBillion, { engine: { memoryMiB: 2560 } }).takesTurns).toBe(true);
  });

  test('a cache that memory limits leaves room for every recorded step', () => {
    const { cacheSlots, peakBytes } = plan(halfBillion, { engine: { memoryMiB: 2000 } });
    expect(cacheSlots).toBeLessThan(32 * 1024);
    expect(peakBytes).toBeLessThanOrEqual(2000 * 2 ** 20);
  });

  test('fits three billion weights of 4 bits and eight whole episodes in 4 GiB', () => {
    const extra = settings({ rollout: { maxTokens: 1024 }, lora: { rank: 16 } });
    const { cacheSlots, peakBytes } = planMemory(threeBillion, 'int4', extra, 8, gpu);
    expect(cacheSlots).toBe(8 * 1024 + 1);
    expect(peakBytes).toBeLessThanOrEqual(2 ** 32);
    expect(() => plan(threeBillion)).toThrow(/set baseWeights=int4/);
  });

  test('with little memory, takes smaller passes and computes long episodes twice', () => {
    const { microBatchRows, tapeRows } = plan(halfBillion, { engine: { memoryMiB: 1700 } });
    expect(tapeRows).toBeLessThan(1024);
    expect(microBatchRows).toBe(tapeRows);
  });

  test.each([
    [
      threeBillion,
      {},
      /too large for the webgpu backend: it needs [\d,]+ MiB and may use 4,096 MiB\. Choose a smaller model/,
    ],
    [threeBillion, { engine: { arithmetic: 'int8' } }, /set baseWeights=int4 with engine.arithmetic=f32/],
    [halfBillion, { tuning: 'full' }, /the weights to train take.*Set tuning=lora/],
    [halfBillion, { rollout: { maxTokens: 4096 } }, /reads at most 2048 tokens/],
  ])('refuses what does not fit, with the remedy', (shape, extra, message) => {
    expect(() => plan(shape, extra)).toThrow(message);
  });
});
