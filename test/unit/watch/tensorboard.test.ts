import { appendFileSync, readFileSync, rmSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { folderStore } from '../../../src/store/node/folder-store';
import { withTensorBoard } from '../../../src/watch/tensorboard';
import { runToy } from '../../support/toy-run';
import { filesIn, scratchFolder } from '../store/folders';
import { checkpointAt, commitStep, HEADER, stepEvent } from '../store/samples';
import { eventFiles, expectedScalars, scalarsIn } from './event-files';

/** As training opens it. */
async function begin(dir, warnings = []) {
  const store = withTensorBoard(folderStore(dir), dir, (_, message) => warnings.push(message));
  await store.setHeader(HEADER);
  await store.dropDamaged();
  return store;
}
const stepsIn = (dir) => scalarsIn(dir)['train/reward'].map(([step]) => step);

test('turned on at a resume, it has the history and then each new step and evaluation', async () => {
  const dir = scratchFolder();
  const settings = { groupSize: 2, workers: 1, eval: { every: 2 } };
  await runToy({ ...settings, steps: 1 }, { store: folderStore(dir) });
  await runToy({ ...settings, steps: 3 }, { store: withTensorBoard(folderStore(dir), dir, expect.unreachable) });
  const expected = expectedScalars(await folderStore(dir).events());
  expect(expected['dev/success'].map(([step]) => step)).toEqual([0, 1, 2, 3]);
  expect(scalarsIn(dir)).toMatchObject(expected);

  // Another resume adds to the same file, which so keeps its times.
  const before = readFileSync(eventFiles(dir)[0]);
  await runToy({ ...settings, steps: 4 }, { store: withTensorBoard(folderStore(dir), dir, expect.unreachable) });
  expect(eventFiles(dir).map((file) => readFileSync(file).subarray(0, before.length))).toEqual([before]);
  expect(stepsIn(dir)).toEqual([1, 2, 3, 4]);
});

test.for([
  [
    'between a step’s event and its checkpoint',
    (dir) => appendFileSync(join(dir, 'events.jsonl'), `${JSON.stringify(stepEvent(3))}\n`),
    3,
  ],
  ['between a checkpoint and its copy', (dir) => commitStep(folderStore(dir), 3), 4],
  ['in the middle of a record', (dir) => truncateSync(eventFiles(dir)[0], statSync(eventFiles(dir)[0]).size - 7), 3],
  ['while the file was being replaced', (dir) => truncateSync(eventFiles(dir)[0]), 3],
])('after a kill %s, each step is there once', async ([, leave, next]) => {
  const dir = scratchFolder();
  const first = await begin(dir);
  for (const step of [1, 2]) await commitStep(first, step);
  await leave(dir);
  const second = await begin(dir);
  for (let step = next; step <= 4; step++) await commitStep(second, step);
  expect(stepsIn(dir)).toEqual([1, 2, 3, 4]);
});

test('a step that is dropped or fails to be saved is not there, and files of others stay', async () => {
  const dir = scratchFolder();
  const first = await begin(dir);
  for (const step of [1, 2]) await first.commit(checkpointAt(step), [stepEvent(step)], [1]);
  writeFileSync(join(dir, 'tensorboard/notes.txt'), 'mine');
  const damaged = Object.keys(filesIn(dir)).find((name) => name.includes('step-2'));
  writeFileSync(join(dir, damaged), 'damaged');
  const second = await begin(dir);
  rmSync(join(dir, 'checkpoints'), { recursive: true });
  writeFileSync(join(dir, 'checkpoints'), 'in the way');
  await expect(commitStep(second, 2)).rejects.toThrow('Could not save');
  expect(stepsIn(dir)).toEqual([1]);
  expect(readFileSync(join(dir, 'tensorboard/notes.txt'), 'utf8')).toBe('mine');
});

test('a copy that cannot be written is reported once, and catches up', async () => {
  const [dir, warnings] = [scratchFolder(), []];
  const store = await begin(dir, warnings);
  rmSync(join(dir, 'tensorboard'), { recursive: true });
  writeFileSync(join(dir, 'tensorboard'), 'in the way');
  for (const step of [1, 2]) await commitStep(store, step);
  expect(warnings).toEqual([expect.stringContaining('Training goes on')]);
  rmSync(join(dir, 'tensorboard'));
  await commitStep(store, 3);
  expect(stepsIn(dir)).toEqual([1, 2, 3]);
});

test('any name is a tag, what is not a number is left out, and a warm start has its own curve', async () => {
  const dir = scratchFolder();
  await (await begin(dir)).append([
    { event: 'warm-start', demonstrations: 2, losses: [2, 0.5], seconds: 1 },
    { event: 'step', step: 300, seconds: 1, metrics: { 'piña 得点': -0.25, lost: Number.NaN } },
  ]);
  expect(scalarsIn(dir)).toEqual({
    'warm-start/loss': [
      [1, 2],
      [2, 0.5],
    ],
    'train/seconds': [[300, 1]],
    'train/piña 得点': [[300, -0.25]],
  });
});
