/** What the engine must do on every backend. `measure(check, family, options)` runs one of model-checks.ts there. */
import { describe, expect, test } from 'vitest';

/** On a backend that is `slow`, the quick suite checks one family, and the slow suite all the rest. */
export function modelSuite(measure, slow = false) {
  const options = { tags: slow ? ['slow'] : [] };
  describe('granite4', () => familySuite(measure, 'granite4'));
  describe.each(['llama', 'qwen2', 'qwen3', 'granite3'])('%s', options, (family) => familySuite(measure, family));
  describe('the engine', options, () => engineSuite(measure));
}

export function familySuite(measure, family) {
  test.each(['base', 'adapted'])('%s log-probabilities match transformers', async (kind) => {
    const { logprobs, entropies } = await measure('scores', family, kind);
    expect(logprobs).toBeLessThan(1e-4);
    expect(entropies).toBeLessThan(1e-4);
  });

  test.each([
    ['LoRA gradients match PEFT', {}],
    ['gradients of every weight match transformers', { tuning: 'full' }],
  ])('%s', async (_name, options) => {
    const { worst, compared, expected } = await measure('gradients', family, options);
    expect(compared).toBe(expected);
    expect(worst).toBeLessThan(1e-3);
  });

  test('sampler and learner agree over three turns, on the 16-bit cache', async () => {
    const { mean } = await measure('samplerAgainstLearner', family, { cache: 'f16', temperature: 1 });
    expect(mean).toBeLessThan(0.005);
  });
}

function engineSuite(measure) {
  test.each(['lora', 'full'])('%s gradients are the same when each block is computed again', async (tuning) => {
    expect((await measure('gradients', 'llama', { tuning, recompute: true })).worst).toBeLessThan(1e-3);
  });

  // A tied head in bf16, an untied one in f16, and a vocabulary that ends within a group.
  test.each([
    ['llama', 'int4'],
    ['qwen2', 'int8'],
    ['qwen3', 'int4'],
    ['granite4', 'int8'],
  ])('%s on an %s base scores, learns and draws as its rounded numbers do in f32', async (family, format) => {
    const { logprobs, gradient, drawn, fromOriginal } = await measure('quantisedBase', family, format);
    expect(Math.max(logprobs, drawn)).toBeLessThan(1e-4);
    expect(gradient).toBeLessThan(1e-5);
    expect(fromOriginal).toBeGreaterThan(1e-3);
  });

  test('the gradient of a prefix tree is that of its separate sequences, however it is split', async () => {
    const { separate, microBatched } = await measure('treeAgainstSeparate', 'qwen3');
    expect(separate).toBeLessThan(1e-5);
    expect(microBatched).toBeLessThan(1e-5);
  });

  test.each([0, 0.6])('at temperature %s and with no update, every ratio is one', async (temperature) => {
    const { max, entropy } = await measure('samplerAgainstLearner', 'qwen3', { cache: 'f32', temperature });
    expect(max).toBeLessThan(1e-4);
    expect(entropy).toBeLessThan(1e-4);
  });

  test('a cache too small for all episodes evicts, and draws the same tokens', async () => {
    const roomy = await measure('samplerAgainstLearner', 'llama', { cache: 'f32', temperature: 1 });
    const tight = await measure('samplerAgainstLearner', 'llama', { cache: 'f32', temperature: 1, slots: 97 });
    expect(tight.tokens).toEqual(roomy.tokens);
    expect(tight.max).toBeLessThan(1e-4);
    expect(roomy.tokens[0].slice(0, 25)).not.toEqual(roomy.tokens[1].slice(0, 25));
  });

  test('after an update a cached prompt gives what a cold cache gives', async () => {
    const { before, after, cold } = await measure('cacheAcrossUpdate', 'llama');
    expect(after).toEqual(cold);
    expect(after.logprobs).not.toEqual(before.logprobs);
    expect([before.version, after.version]).toEqual([0, 1]);
  });

  test('any stop token ends a turn and is part of it', async () => {
    const [free, stopped] = await measure('stopping', 'llama');
    expect(free).toMatchObject({ stop: 'length', logprobs: 11 });
    expect(stopped).toEqual({ tokens: free.tokens.slice(0, 3), stop: 'stop', logprobs: 3 });
  });

  test('tokens are drawn as often as their probabilities say', async () => {
    const seen = await measure('frequencies', 'llama');
    expect(seen.length).toBeGreaterThan(2);
    for (const { probability, count } of seen) {
      expect(Math.abs(count - 1024 * probability)).toBeLessThan(4 * Math.sqrt(1024 * probability * (1 - probability)));
    }
  });

  test('an update is clipped AdamW, and a gradient that is not finite changes nothing', async () => {
    const { error, norms, ...afterNaN } = await measure('updates', 'llama');
    expect(error).toBeLessThan(1e-5);
    for (const [ours, exact] of norms) {
      expect(exact).toBeGreaterThan(0.5);
      expect(ours / exact).toBeCloseTo(1, 4);
    }
    expect(afterNaN).toEqual({ skipped: true, moved: 0, updates: 2, leftOver: 0 });
  });

  test('training leaves the base as it was, and an adapter loaded twice is as if loaded once', async () => {
    const { first, trained, reloaded } = await measure('baseAcrossTraining', 'llama');
    expect(first.tensors).toBeGreaterThan(10);
    expect(trained.hash).toBe(first.hash);
    expect(trained.scores).not.toEqual(first.scores);
    expect(reloaded).toEqual(first);
  });

  test('a reply that is not trained on is still attended to', async () => {
    const [first, second] = await measure('replyIsSeen', 'llama');
    expect(second).toHaveLength(4);
    expect(second.slice(0, 2)).toEqual(first.slice(0, 2));
    expect(Math.abs(second[2] - first[2])).toBeGreaterThan(1e-3);
    expect(Math.abs(second[3] - first[3])).toBeGreaterThan(1e-3);
  });
}
