import { afterAll, beforeAll, expect, test } from 'vitest';
import { sequenceOf } from '../../../src/core/trajectory';
import { loadPolicy } from '../../../src/model/policy';
import { grpo } from '../../../src/rl/grpo';
import { loop } from '../../../src/rl/loop';
import { openBackend } from '../../../src/tensor/backend';
import { learn } from '../../../src/train/learn';
import { stepWarnings } from '../../../src/train/warnings';
import { largestGap } from '../../support/model-checks';
import { toyConfig, toySource } from '../../support/toy';

let backend: Awaited<ReturnType<typeof openBackend>>;
beforeAll(async () => {
  backend = await openBackend('simd');
});
afterAll(() => backend.dispose());

const trajectory = (reward, ...sampled) => ({
  tokens: Int32Array.of(0, 5, 4, ...sampled),
  turns: [{ start: 3, logprobs: new Float32Array(sampled.length) }],
  outcome: { reward },
});

/** The gradient that a step would apply, on trajectories that the model itself has scored. */
async function gradientOf(trajectories, method, settings = {}) {
  const config = toyConfig({ epochs: 1 }, settings);
  const policy = await loadPolicy(toySource(), config, backend, { episodes: 1 });
  const scores = await policy.learner.score(trajectories.map(sequenceOf), 1);
  for (const [i, { logprobs }] of scores.entries()) trajectories[i].turns[0].logprobs.set(logprobs);
  let gradient: Float32Array;
  const learner = Object.assign(Object.create(policy.learner), {
    async apply(rate) {
      gradient = await policy.parameters.gradient();
      return policy.learner.apply(rate);
    },
  });
  const { metrics } = await learn(config, { learner, method }, [{ trajectories }], 1, new AbortController().signal);
  policy.dispose();
  return { gradient, metrics };
}

const group = () => [trajectory(1, 0, 1, 5), trajectory(0, 0, 2), trajectory(0, 3, 3, 3, 3, 5)];

test.each([loop, grpo])('the gradient does not depend on the size of a micro-batch', async (method) => {
  const whole = await gradientOf(group(), method);
  const split = await gradientOf(group(), method, { engine: { microBatchTokens: 1 } });
  expect(whole.metrics.grad_norm).toBeGreaterThan(0.01);
  expect(largestGap(whole.gradient, split.gradient)).toBeLessThan(1e-6);
  expect(split.metrics.loss).toBeCloseTo(whole.metrics.loss, 6);
});

test('a loss that is not finite skips the update and is reported', async () => {
  const broken = { ...loop, loss: ({ logprobs }) => logprobs.mul(Number.NaN) };
  const { metrics } = await gradientOf(group(), broken);
  expect(metrics.skipped_updates).toBe(1);
  expect(stepWarnings(1, metrics, [], 0).map(({ code }) => code)).toEqual(['skipped-update']);
});
