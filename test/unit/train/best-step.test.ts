import { expect, test } from 'vitest';
import { bestKeptStep } from '../../../src/run/chosen-step';
import { copyRun } from '../../../src/store/copy-run';
import { memoryStore } from '../../../src/store/memory-store';
import { runToy } from '../../support/toy-run';

test('a branch does not call a step its best that its parent no longer had', async () => {
  const settings = { tasksPerStep: 2, groupSize: 2, eval: { every: 1, devTasks: 2, test: false } };
  const [parent, branch] = [memoryStore(), memoryStore()];
  await runToy({ ...settings, steps: 5 }, { store: parent });
  const kept = await parent.steps();
  const gone = [1, 2, 3].find((step) => !kept.includes(step));
  const unbeatable = (event) => (event.event === 'eval' ? { ...event, success: event.step === gone ? 1 : 0 } : event);
  const events = (await parent.outline()).map(unbeatable);
  await copyRun({ ...parent, replay: () => events }, branch, 4);
  await branch.setHeader(await parent.header());

  const { bestStep } = (await runToy({ ...settings, steps: 7 }, { store: branch })).at(-1);
  expect(await branch.steps()).toContain(bestStep);
  expect(bestStep).toBe(await bestKeptStep(branch));
});
