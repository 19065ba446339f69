/**
 * What a run keeps and says so that it can be studied: traces, the knobs of the lessons, and diagnoses.
 * @module-tag slow
 */
import { describe, expect, test } from 'vitest';
import { memoryStore } from '../../../src/store/memory-store';
import { Diagnosis } from '../../../src/train/diagnosis';
import { spacedSteps } from '../../../src/train/kept-steps';
import { tokenMetrics } from '../../../src/train/trace';
import { ofKind, runToy } from '../../support/toy-run';

const quiet = { eval: { every: 0, test: false } };
const metricsOf = (events) => ofKind(events, 'step').map(({ metrics }) => metrics);
const weightsOf = async (...settings) =>
  (await runToy(Object.assign({ steps: 3 }, quiet, ...settings))).at(-1).weightsSha256;

test('a trace marks the sampled tokens, and the update follows their advantages', async () => {
  const events = await runToy({ ...quiet, steps: 6, tracedGroups: 99 });
  let agreement = 0;
  for (const { episodes, vocabulary } of ofKind(events, 'episodes')) {
    for (const { trace, messages } of episodes) {
      const written = trace.turns.map(([start, length]) => trace.tokens.slice(start, start + length));
      const turns = messages.filter(({ role }) => role === 'assistant');
      expect(written).toHaveLength(turns.length);
      for (const [i, tokens] of written.entries())
        expect(tokens.map((token) => vocabulary[token]).join('')).toContain(turns[i].content);
      for (const column of [trace.advantages, trace.logprobs, trace.updated])
        expect(column).toHaveLength(written.flat().length);
      for (const [t, now] of trace.updated.entries()) agreement += trace.advantages[t] * (now - trace.logprobs[t]);
    }
  }
  expect(agreement).toBeGreaterThan(0.1);
});

test('tracing does not change the weights', async () => {
  expect(await weightsOf({ tracedGroups: 0 })).toBe(await weightsOf({ tracedGroups: 99 }));
});

test('token metrics', () => {
  const logprobs = Array(10).fill(Math.log(0.5));
  const updated = [0.9, 0.4, ...Array(8).fill(0.5)].map(Math.log);
  expect(tokenMetrics({ episodes: [{ trace: { tokens: Array(40), logprobs, updated } }] })).toEqual({
    'tokens/written_share': 0.25,
    'tokens/top_tenth_movement': expect.closeTo(0.8),
  });
  expect(tokenMetrics({ episodes: [{ trace: { tokens: Array(40), logprobs } }] })).toEqual({
    'tokens/written_share': 0.25,
  });
});

test('an offset to the reward changes reinforce, and not loop', async () => {
  const offset = { reward: { offset: 8 } };
  expect(await weightsOf(offset)).toBe(await weightsOf());
  expect(await weightsOf({ method: 'reinforce' }, offset)).not.toBe(await weightsOf({ method: 'reinforce' }));
});

test('without the clip no token is stopped', async () => {
  const clipped = async (clip) =>
    metricsOf(await runToy({ ...quiet, steps: 4, epochs: 4, clip })).map((each) => each['clip_ratio/region_mean']);
  expect(Math.max(...(await clipped(true)))).toBeGreaterThan(0);
  expect(Math.max(...(await clipped(false)))).toBe(0);
});

test('the KL term starts at zero and holds the policy near step 0', async () => {
  const drift = async (kl) => metricsOf(await runToy({ ...quiet, steps: 20, kl })).map((each) => each.kl);
  const [loose, tight] = [await drift(1e-6), await drift(10)];
  expect(loose[0]).toBeLessThan(1e-5);
  expect(tight.at(-1)).toBeLessThan(loose.at(-1) / 3);
});

test('spaced checkpoints are never ones that were already dropped', async () => {
  for (let step = 2; step < 200; step++) {
    expect(spacedSteps(step, 4).length).toBeLessThanOrEqual(4);
    expect([...spacedSteps(step - 1, 4), step - 1]).toEqual(expect.arrayContaining(spacedSteps(step, 4)));
  }
  const store = memoryStore();
  await runToy({ ...quiet, steps: 14, keptCheckpoints: 3 }, { store });
  expect(await store.steps()).toEqual([0, 4, 8, 12, 13, 14]);
});

describe('a diagnosis', () => {
  const healthy = {
    entropy: 1,
    reward: 0.3,
    'groups/mixed': 0.5,
    'groups/all_bad': 0.3,
    'completions/clipped_ratio': 0,
  };
  function said(changes, onDev = () => undefined) {
    const [diagnosis, evals, warnings] = [new Diagnosis(), [], []];
    for (let step = 0; step <= 12; step++) {
      if (step > 0) diagnosis.hear([{ event: 'step', step, metrics: { ...healthy, ...changes(step) } }]);
      if (step % 3 === 0 && onDev(step) !== undefined)
        evals.push({ split: 'dev', step, success: onDev(step), metrics: healthy });
      warnings.push(...diagnosis.warnings(evals).map(({ code }) => `${step} ${code}`));
    }
    return warnings;
  }

  test('tells a collapse from having learnt the tasks', () => {
    const settled = (bad) => (step) => (step > 4 ? { entropy: 0.01, 'groups/mixed': 0, 'groups/all_bad': bad } : {});
    expect(said(settled(0.6))).toEqual(['7 entropy-collapse']);
    expect(said(settled(0))).toEqual([]);
  });

  test('reports cut-off turns that last, once', () => {
    expect(said((step) => ({ 'completions/clipped_ratio': step > 2 ? 0.5 : 0 }))).toEqual(['5 cut-off']);
    expect(said((step) => ({ 'completions/clipped_ratio': step % 2 }))).toEqual([]);
  });

  test('reports a reward that rises alone', () => {
    const rising = (step) => ({ reward: step / 12 });
    expect(said(rising, () => 0.3)).toEqual(['6 no-transfer']);
    expect(said(rising, (step) => step / 12)).toEqual([]);
    expect(said(rising, () => 0.96)).toEqual([]);
    expect(said(rising, (step) => (step < 6 ? 0.96 : 0.7))).toEqual(['6 no-transfer']);
  });
});
