/** The real SmolLM2-135M-Instruct, from the hub, against what transformers computes in f32. */
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { loadPolicy } from '../../src/model/policy';
import { nodePlatform } from '../../src/platform/node/platform';
import { resolveConfig } from '../../src/settings/resolve';
import { openBackend } from '../../src/tensor/backend';
import { largestGap } from '../support/model-checks';

const { model, revision, tokens, logprobs } = JSON.parse(readFileSync('test/fixtures/hub/smollm2.json', 'utf8'));

test('log-probabilities match transformers, and the sampler matches the learner', async ({ annotate }) => {
  const platform = nodePlatform(pathToFileURL(resolve('dist/node/cli.js')));
  const backend = await openBackend('simd', { threads: platform.cores, spawn: platform.spawnThread });
  const policy = await loadPolicy(await platform.openModel(model, revision), resolveConfig([{ model }]), backend, {
    episodes: 1,
  });
  try {
    const request = { tokens: Int32Array.from(tokens), maxTokens: 24, temperature: 1, key: 1, stopTokens: [] };
    const [drawn] = await policy.sampler.sample([request], new AbortController().signal);
    const whole = Int32Array.of(...tokens, ...drawn.tokens);
    const [scores] = await policy.learner.score(
      [{ tokens: whole, targets: Int32Array.from(whole.keys()).slice(1) }],
      1,
    );
    const error = largestGap(scores.logprobs.slice(0, logprobs.length), logprobs);
    const gaps = drawn.logprobs.map((logprob, i) => Math.abs(logprob - scores.logprobs[logprobs.length + i]));
    const gap = gaps.reduce((a, b) => a + b) / gaps.length;
    await annotate(`Largest error against transformers: ${error}. Mean gap between sampler and learner: ${gap}.`);
    expect(error).toBeLessThan(0.02);
    expect(gap).toBeLessThan(0.005);
  } finally {
    policy.dispose();
    await backend.dispose();
  }
});
