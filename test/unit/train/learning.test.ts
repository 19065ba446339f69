/** @module-tag slow */
import { expect, test } from 'vitest';
import { memoryStore } from '../../../src/store/memory-store';
import { ofKind, runToy, testSuccess } from '../../support/toy-run';

test.each([
  ['loop on an adapter', { method: 'loop' }],
  ['grpo on an adapter', { method: 'grpo' }],
  ['loop on every weight', { tuning: 'full' }],
])('%s learns the two-turn task', async (_name, settings) => {
  const events = await runToy(settings);
  const [before, after] = testSuccess(events);
  expect(before).toBeLessThanOrEqual(0.25);
  expect(after).toBe(1);
  for (const { metrics } of ofKind(events, 'step')) {
    expect(metrics['sampling/sampling_logp_difference/mean']).toBeLessThan(0.005);
    expect(Object.values(metrics).every(Number.isFinite)).toBe(true);
  }
});

test('with shuffled rewards it does not', async () => {
  const events = await runToy({ reward: { shuffle: true } });
  expect(testSuccess(events)[1]).toBeLessThanOrEqual(0.25);
  expect(ofKind(events, 'step').some(({ metrics }) => metrics.trained_trajectories > 0)).toBe(true);
});

test('a warm start teaches the task before step 0, and leaves the optimiser fresh', async () => {
  const store = memoryStore();
  const warmStart = { demonstrations: 4, batchSize: 4, epochs: 80, learningRate: 0.01 };
  const events = await runToy({ steps: 0, warmStart, rollout: { maxTurnTokens: 2 } }, { store });
  const [{ losses, demonstrations }] = ofKind(events, 'warm-start');
  expect(demonstrations).toBe(4);
  expect(losses.at(-1)).toBeLessThan(losses[0] / 4);
  expect(testSuccess(events)).toEqual([1]);
  const { learner } = await store.checkpoint(0);
  expect([learner.updates, ...new Set(learner.secondMoments)]).toEqual([0, 0]);
});

test('a warm start whose solutions do not fit the limits says so', async () => {
  await expect(runToy({ warmStart: { demonstrations: 4 } })).rejects.toThrow(
    /nothing to warm-start on.*rollout\.maxTurnTokens/,
  );
});
