import { expect, test } from 'vitest';
import { exportModel } from '../../../src/export/export-model';
import { runEvaluation } from '../../../src/run/jobs';
import { copyRun } from '../../../src/store/copy-run';
import { memoryStore } from '../../../src/store/memory-store';
import { toyConfig, toySource } from '../../support/toy';
import { runToy } from '../../support/toy-run';

const quiet = { eval: { every: 0, test: false }, workers: 1 };

/** A run whose first step left `change` in its checkpoint. */
async function storedRun(change, settings = {}) {
  const store = memoryStore();
  await runToy({ ...quiet, steps: 1 }, { store });
  const [header, checkpoint] = [await store.header(), await store.checkpoint(1)];
  change(checkpoint.learner);
  await store.commit(checkpoint, [], [0]);
  await store.setHeader({ ...header, config: toyConfig({ ...quiet, steps: 1 }, settings) });
  return store;
}

test('a step whose update divides zero by zero is not saved, and reports nothing', async () => {
  const settings = { optimizer: { epsilon: 1e-50 } };
  // With B at zero, A has no gradient.
  const store = await storedRun((state) => {
    for (const name of ['weights', 'firstMoments', 'secondMoments']) state[name].fill(0);
  }, settings);
  const before = await store.events();
  await expect(runToy({ ...quiet, ...settings, steps: 3 }, { store })).rejects.toMatchObject({
    name: 'InputError',
    message: expect.stringMatching(/^Step 2 made a number that is not finite.*stays at step 1.*optimizer.epsilon/),
  });
  expect([await store.steps(), await store.events()]).toEqual([[0, 1], before]);
});

test.each([
  ['weights', Number.NaN],
  ['secondMoments', Number.POSITIVE_INFINITY],
])('a stored step whose %s hold %d is copied, but not resumed, evaluated or exported', async (name, value) => {
  const store = await storedRun((state) => state[name].fill(value, -1));
  const refusal = /checkpoint of step 1 holds a number that is not finite/;
  const [config, written] = [toyConfig(quiet), []];
  const exporting = {
    config,
    store,
    platform: { openModel: async () => toySource() },
    sink: (file) => written.push(file),
  };
  await expect(runToy({ ...quiet, steps: 2 }, { store })).rejects.toThrow(refusal);
  await expect(runEvaluation({ config }, 'dev', { store, step: 'last' })).rejects.toThrow(refusal);
  await expect(exportModel(exporting, 'peft', 'last')).rejects.toThrow(refusal);
  expect(written).toEqual([]);
  expect(await exportModel(exporting, 'peft', 0)).toBe(0);

  const copy = memoryStore();
  await copyRun(store, copy);
  expect(await copy.checkpoint(1)).toEqual(await store.checkpoint(1));
});
