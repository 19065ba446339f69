import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { strFromU8, strToU8, unzipSync, zipSync } from 'fflate';
import { beforeAll, expect, test } from 'vitest';
import { copyRun } from '../../../src/store/copy-run';
import { memoryStore } from '../../../src/store/memory-store';
import { folderStore } from '../../../src/store/node/folder-store';
import { packRun, unpackRun } from '../../../src/store/run-file';
import { runToy } from '../../support/toy-run';
import { scratchFolder } from './folders';

const settings = { steps: 4, keptCheckpoints: 4, eval: { every: 2 } };
const inputs = [{ name: '../año.jsonl', bytes: Uint8Array.of(1, 2, 3) }];
const store = memoryStore();
let file: Uint8Array;

const contents = async (run) => ({
  events: await run.events(),
  checkpoints: await Promise.all((await run.steps()).map((step) => run.checkpoint(step))),
});
const edited = (path, change) => {
  const files = unzipSync(file);
  return zipSync({ ...files, [path]: strToU8(change(strFromU8(files[path]))) });
};

beforeAll(async () => {
  await runToy(settings, { store });
  file = new Uint8Array(await (await packRun({ name: 'mine', inputs, store })).arrayBuffer());
});

test('a run comes back whole from its file', async () => {
  const run = await unpackRun(file, 'a.zip');
  const copy = memoryStore();
  await copyRun(run.store, copy);
  expect(run).toMatchObject({ name: 'mine', inputs });
  expect(await run.store.header()).toEqual(await store.header());
  expect(await contents(copy)).toEqual(await contents(store));
});

test('unzipped, it is a run folder', async () => {
  const folder = scratchFolder();
  for (const [path, bytes] of Object.entries(unzipSync(file))) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), bytes);
  }
  expect(await contents(folderStore(folder))).toEqual(await contents(store));
});

test.each(['my run/', 'my run\\'])('a run folder opens as a person would zip it, under %s', async (prefix) => {
  const folder = scratchFolder();
  await runToy(settings, { store: folderStore(folder) });
  const paths = readdirSync(folder, { recursive: true }).filter((path) => statSync(join(folder, path)).isFile());
  const files = Object.fromEntries(paths.map((path) => [prefix + path, readFileSync(join(folder, path))]));
  const zip = zipSync({ ...files, '__MACOSX/my run/._run.json': Uint8Array.of(0) });
  expect(await contents((await unpackRun(zip, 'a.zip')).store)).toEqual(await contents(folderStore(folder)));
});

test('a copy up to a step goes on to the same weights and evaluations', async () => {
  const branch = memoryStore();
  await copyRun(store, branch, 1);
  await branch.setHeader(await store.header());
  expect(await branch.steps()).toEqual([0, 1]);
  await runToy(settings, { store: branch });
  const timeless = async (run) => (await run.events()).map((event) => ({ ...event, seconds: 0 }));
  expect(await branch.checkpoint(4)).toEqual(await store.checkpoint(4));
  expect(await timeless(branch)).toEqual(await timeless(store));
});

test.each([
  ['a cut-off file', () => file.subarray(0, -40), /a.zip is not a whole zip file/],
  ['another zip', () => zipSync({ 'notes.txt': Uint8Array.of(1) }), /a.zip holds 0 runs/],
  ['a newer format', () => edited('run.json', (text) => text.replace('"version": 1', '"version": 2')), /newer version/],
  [
    'an event of the wrong shape',
    () => edited('events.jsonl', (text) => text.replace('"interval":[', '"interval":7,"x":[')),
    /line 1 of events.jsonl, is damaged: at interval/,
  ],
  ['a short log', () => edited('events.jsonl', (text) => text.split('\n')[0]), /it has 1 of its \d+ events/],
  ['a damaged checkpoint', () => edited(Object.keys(unzipSync(file))[1], () => 'x'), /step 0 in a.zip is damaged/],
])('%s is refused with its cause', async (_name, bytes, message) => {
  const open = async () => copyRun((await unpackRun(bytes(), 'a.zip')).store, memoryStore());
  await expect(open()).rejects.toMatchObject({ name: 'InputError', message: expect.stringMatching(message) });
});
