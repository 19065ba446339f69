import * as tf from '@tensorflow/tfjs';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { loadPolicy } from '../../../src/model/policy';
import { imitation } from '../../../src/rl/losses';
import { resolveConfig } from '../../../src/settings/resolve';
import { randomTokens } from '../../../src/speed/learning';
import { openBackend } from '../../../src/tensor/backend';
import { memorySource, randomModel } from '../../support/random-model';

let backend: Awaited<ReturnType<typeof openBackend>>;
beforeAll(async () => {
  backend = await openBackend('simd');
});
afterAll(() => backend.dispose());

const SIZES = { hidden_size: 96, intermediate_size: 136, num_attention_heads: 6, num_key_value_heads: 2 };
const INT8 = { engine: { arithmetic: 'int8' } };

function load(settings, config = {}) {
  const resolved = resolveConfig([{ model: 'toy', rollout: { maxTokens: 96 } }, settings]);
  return loadPolicy(memorySource(randomModel({ ...SIZES, ...config })), resolved, backend, { episodes: 4 });
}

async function learn({ learner }) {
  const tokens = randomTokens(60, 288, 1);
  const targets = Int32Array.from(tokens.keys()).slice(1);
  await learner.accumulate([{ tokens, targets }], 1, (logprobs) => imitation(logprobs, targets.length));
}

test.each([true, false])('the gradient is near that of f32, but not the same (tied: %s)', async (tied) => {
  const gradients = [];
  for (const settings of [{}, INT8]) {
    const policy = await load(settings, { tie_word_embeddings: tied });
    await learn(policy);
    gradients.push(await policy.parameters.gradient());
    policy.dispose();
  }
  const dot = (a, b) => a.reduce((sum, x, i) => sum + x * b[i], 0);
  const [exact, rounded] = gradients;
  expect(dot(exact, rounded) / Math.sqrt(dot(exact, exact) * dot(rounded, rounded))).toBeGreaterThan(0.98);
  expect(rounded).not.toEqual(exact);
});

test.each(['f16', 'f32'])('after an update, the learner scores tokens as they were drawn (%s cache)', async (cache) => {
  const policy = await load({ engine: { arithmetic: 'int8', cache } });
  await learn(policy);
  await policy.learner.apply(0.01);
  const prompt = randomTokens(41, 288, 2);
  const requests = [3, 30, 17].map((maxTokens, key) => ({
    tokens: prompt,
    maxTokens,
    key,
    temperature: 1,
    stopTokens: [],
  }));
  const completions = await policy.sampler.sample(requests, new AbortController().signal);
  const batch = completions.map(({ tokens }) => ({
    tokens: Int32Array.of(...prompt, ...tokens),
    targets: tokens.map((_, i) => prompt.length + i),
  }));
  for (const [i, { logprobs }] of (await policy.learner.score(batch, 1)).entries()) {
    for (const [j, logprob] of logprobs.entries()) expect(logprob).toBeCloseTo(completions[i].logprobs[j], 5);
  }
  policy.dispose();
});

test('a disposed model leaves no tensor behind', async () => {
  const before = tf.memory().numTensors;
  const policy = await load(INT8, { tie_word_embeddings: true });
  await learn(policy);
  policy.dispose();
  expect(tf.memory().numTensors).toBe(before);
});

test('settings that leave nothing to round, or that would save no memory, are refused', async () => {
  await expect(load({ ...INT8, tuning: 'full' })).rejects.toThrow('Set tuning=lora or engine.arithmetic=f32');
  await expect(load({ ...INT8, baseWeights: 'int4' })).rejects.toThrow('Set baseWeights=original or');
});
