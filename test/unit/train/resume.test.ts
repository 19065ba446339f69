/** @module-tag slow */
import { expect, test } from 'vitest';
import { memoryStore } from '../../../src/store/memory-store';
import { ofKind, runToy } from '../../support/toy-run';

// Three of the four tasks a step, so steps straddle the ends of epochs.
const settings = { tasksPerStep: 3, eval: { every: 2 } };

async function runInParts(stops, extra = {}) {
  const store = memoryStore();
  for (const steps of stops) await runToy({ ...settings, ...extra, steps }, { store });
  const episodes = ofKind(await store.events(), 'episodes').filter(({ split }) => split === 'train');
  return { checkpoint: await store.checkpoint(4), episodes };
}

test('4 steps, 2 + 2 and 1 + 3 give the same weights, moments and episodes', async () => {
  const whole = await runInParts([4]);
  expect(whole.checkpoint.learner.updates).toBeGreaterThan(2);
  expect(await runInParts([2, 4])).toEqual(whole);
  expect(await runInParts([1, 4])).toEqual(whole);
});

test('the number of workers changes nothing, and the seed does', async () => {
  const one = await runInParts([4], { workers: 1 });
  expect(await runInParts([4], { workers: 4 })).toEqual(one);
  expect((await runInParts([4], { seed: 2 })).checkpoint.learner.weights).not.toEqual(one.checkpoint.learner.weights);
});

test.each(['rollout', 'learn', 'eval'])('a run aborted in a %s phase ends as an unbroken one', async (phase) => {
  const unbroken = await runToy({ ...settings, steps: 4 });
  const store = memoryStore();
  const controller = new AbortController();
  let seen = 0;
  const onEvent = (event) => event.phase === phase && ++seen === 3 && controller.abort();
  await expect(runToy({ ...settings, steps: 4 }, { store, onEvent, signal: controller.signal })).rejects.toMatchObject({
    name: 'AbortError',
  });
  const resumed = await runToy({ ...settings, steps: 4 }, { store });
  expect(ofKind(resumed, 'start')[0].resumedFrom).toBe(2);
  expect(resumed.at(-1).weightsSha256).toBe(unbroken.at(-1).weightsSha256);
  expect(ofKind(await store.events(), 'eval')).toEqual(ofKind(unbroken, 'eval'));
});

test('step 0, the best on dev and the last two are kept', async () => {
  const store = memoryStore();
  const events = await runToy({ steps: 36, eval: { every: 5 } }, { store });
  const onDev = ofKind(events, 'eval').filter(({ split }) => split === 'dev');
  const best = onDev.find(({ success }) => success === Math.max(...onDev.map((each) => each.success))).step;
  expect(best).toBeGreaterThan(0);
  expect(events.at(-1).bestStep).toBe(best);
  expect(await store.steps()).toEqual([0, best, 35, 36]);
});

test('a resume with another setting of the learning is refused, and harms nothing', async () => {
  const store = memoryStore();
  await runToy({ steps: 1 }, { store });
  await expect(runToy({ steps: 2, lora: { rank: 4 } }, { store })).rejects.toThrow(/started with lora\.rank=8.*with 4/);
  expect((await store.header()).config.lora.rank).toBe(8);
  expect(await store.steps()).toEqual([0, 1]);
});
