import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { memoryStore } from '../../../src/store/memory-store';
import { folderStore } from '../../../src/store/node/folder-store';
import { Diagnosis } from '../../../src/train/diagnosis';
import { viewOf } from '../../../src/ui/workers/run-view';
import { ofKind, runToy } from '../../support/toy-run';
import { scratchFolder } from '../store/folders';

const settings = { tasksPerStep: 3, eval: { every: 1, test: false } };

async function damagedRun(...steps: number[]) {
  const dir = scratchFolder();
  const events = await runToy({ ...settings, steps: 3 }, { store: folderStore(dir) });
  for (const name of readdirSync(join(dir, 'checkpoints'))) {
    if (!steps.includes(Number(name.split('-')[1]))) continue;
    const bytes = readFileSync(join(dir, 'checkpoints', name));
    bytes[bytes.length - 9] ^= 1;
    writeFileSync(join(dir, 'checkpoints', name), bytes);
  }
  return { dir, events };
}

test('after a damaged checkpoint the one before it is used, and the run ends as an unbroken one', async () => {
  const { dir, events } = await damagedRun(3);
  const store = folderStore(dir);
  const resumed = await runToy({ ...settings, steps: 4 }, { store });
  expect(ofKind(resumed, 'start')[0].resumedFrom).toBe(2);
  expect(ofKind(resumed, 'warning')[0].message).toMatch(/step 3 was damaged.*from step 2/);
  const unbroken = await runToy({ ...settings, steps: 4 });
  expect(resumed.at(-1).weightsSha256).toBe(unbroken.at(-1).weightsSha256);
  for (const kind of ['eval', 'episodes'])
    expect(JSON.stringify(ofKind(await store.events(), kind))).toBe(JSON.stringify(ofKind(unbroken, kind)));
  const shown = viewOf({ config: { steps: 4 } }, [...events, ...resumed]);
  expect(shown.steps.map(({ step }) => step)).toEqual([1, 2, 3, 4]);
});

test('with the last two damaged it stops, and changes nothing', async () => {
  const { dir } = await damagedRun(2, 3);
  const store = folderStore(dir);
  const before = [await store.steps(), await store.events()];
  await expect(runToy({ ...settings, steps: 4 }, { store })).rejects.toThrow(/steps 2 and 3 .* fail their checksums/);
  expect([await store.steps(), await store.events()]).toEqual(before);
});

test('replies that are cut to fit are reported before the first step', () => {
  const warnings = (share) =>
    new Diagnosis().warnings([{ event: 'eval', step: 0, split: 'dev', metrics: { 'tools/cramped_ratio': share } }]);
  expect(warnings(0.9)).toMatchObject([{ code: 'cramped', message: expect.stringMatching(/90%.*rollout.maxTokens/) }]);
  expect(warnings(0.1)).toEqual([]);
});

test('a long run keeps fewer and fewer transcripts, and every metric', async () => {
  const store = memoryStore();
  await runToy({ ...settings, tasksPerStep: 1, groupSize: 2, steps: 21, transcriptSteps: 4 }, { store });
  const events = await store.events();
  const stepsOf = (wanted) => ofKind(events, 'episodes').flatMap(({ split, step }) => (split === wanted ? step : []));
  expect(stepsOf('train')).toEqual([1, 2, 3, 4, 6, 8, 12, 16, 21]);
  expect(stepsOf('dev')).toEqual([0, ...stepsOf('train')]);
  expect([ofKind(events, 'step').length, ofKind(events, 'eval').length]).toEqual([21, 22]);
});
