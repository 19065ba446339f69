import { appendFileSync, existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { folderStore } from '../../../src/store/node/folder-store';
import { lockFolder } from '../../../src/store/node/lock-folder';
import { filesIn, scratchFolder } from './folders';
import { checkpointAt, commitStep, contentsOf, HEADER, refusal, stepEvent } from './samples';

async function savedRun() {
  const dir = scratchFolder();
  const store = folderStore(dir);
  await store.setHeader(HEADER);
  for (const step of [0, 1]) await commitStep(store, step);
  const edit = (name: string, change: (text: string) => string) =>
    writeFileSync(join(dir, name), change(readFileSync(join(dir, name), 'latin1')), 'latin1');
  return { dir, store, edit };
}

test('a run saved in version 1 opens', async () => {
  const store = folderStore(fileURLToPath(new URL('run-v1', import.meta.url)));
  expect(await contentsOf(store)).toMatchObject({
    header: { config: { model: 'acme/tiny', seed: 7, groupSize: HEADER.config.groupSize }, dataSha256: 'abc' },
    events: [0, 1, 2].map(stepEvent),
    checkpoints: [checkpointAt(0), checkpointAt(2)],
  });
});

test('reading creates and changes nothing', async () => {
  const absent = join(scratchFolder(), 'absent');
  await contentsOf(folderStore(absent));
  expect(existsSync(absent)).toBe(false);

  const { dir } = await savedRun();
  appendFileSync(join(dir, 'events.jsonl'), '{"event":"step"}\n{"eve');
  const before = filesIn(dir);
  expect(await folderStore(dir).events()).toEqual([0, 1].map(stepEvent));
  expect(filesIn(dir)).toEqual(before);
});

test.each([
  ['notes.txt', 'mine'],
  ['events.jsonl', '{}\n'],
  ['run.json', '{"tool":"another"}'],
])('a folder that only has a %s is never written over', async (name, content) => {
  const dir = scratchFolder();
  writeFileSync(join(dir, name), content);
  const store = folderStore(dir);
  for (const call of [
    () => store.header(),
    () => store.setHeader(HEADER),
    () => commitStep(store, 0),
    () => lockFolder(dir),
  ]) {
    expect(await refusal(call())).toContain(`InputError: ${dir} is not a run`);
  }
  expect(filesIn(dir)).toEqual({ [name]: content });
  expect(await refusal(folderStore(join(dir, name)).header())).toMatch(/^InputError.*it is not a folder/);
});

test('what people and their systems put in a run folder stays there', async () => {
  const dir = scratchFolder();
  writeFileSync(join(dir, '.DS_Store'), 'a');
  await commitStep(folderStore(dir), 0);
  writeFileSync(join(dir, 'checkpoints/mine.safetensors'), 'b');
  await commitStep(folderStore(dir), 1);
  expect(filesIn(dir)).toMatchObject({ '.DS_Store': 'a', 'checkpoints/mine.safetensors': 'b' });
});

test('dropped checkpoints leave the disk', async () => {
  const { dir, store } = await savedRun();
  for (const step of [2, 3]) await commitStep(store, step);
  expect(readdirSync(join(dir, 'checkpoints')).map((name) => name.slice(0, 6))).toEqual(['step-0', 'step-3']);
});

test('a run that an editor saved with a byte-order mark and CRLF goes on', async () => {
  const { store, edit } = await savedRun();
  for (const name of ['run.json', 'events.jsonl']) edit(name, (text) => `\xef\xbb\xbf${text.replaceAll('\n', '\r\n')}`);
  await commitStep(store, 2);
  expect(await contentsOf(store)).toMatchObject({ header: HEADER, events: [0, 1, 2].map(stepEvent) });
});

test.each([
  ['a newer version', '"version": 1', '"version": 2', /newer version of Rehearse/],
  ['a cut-off record', /"events"[^$]*/, '', /run\.json is damaged: it is not valid JSON/],
  ['a wrong field', '"events": 2', '"events": -1', /run\.json is damaged: at events/],
  ['a path for a checksum', /"sha256": "\w+"/, '"sha256": "../x"', /damaged: at checkpoints\.0\.sha256/],
])('%s is refused and left alone', async (_name, from, to, message) => {
  const { dir, store, edit } = await savedRun();
  edit('run.json', (text) => text.replace(from, to));
  const before = filesIn(dir);
  await expect(store.header()).rejects.toMatchObject({ name: 'InputError', message: expect.stringMatching(message) });
  await expect(commitStep(store, 2)).rejects.toThrow(message);
  expect(filesIn(dir)).toEqual(before);
});

test('a wrong setting in the header is named', async () => {
  const { store, edit } = await savedRun();
  edit('run.json', (text) => text.replace('"seed": 1', '"seed": "one"'));
  expect(await refusal(store.header())).toMatch(/^InputError.*damaged: at config\.seed/);
});

test('a damaged log is refused with its place', async () => {
  const { store, edit } = await savedRun();
  edit('events.jsonl', (text) => text.replace('\n{', '\n'));
  expect(await refusal(store.events())).toMatch(/^InputError.*line 2 is no event/);
  edit('events.jsonl', (text) => text.slice(0, -5));
  expect(await refusal(store.events())).toMatch(/^InputError.*has 1 of its 2 events/);
  expect(await refusal(commitStep(store, 2))).toMatch(/^InputError.*has 1 of its 2 events/);
  expect(await store.steps()).toEqual([0, 1]);
});

test('a damaged checkpoint is noticed, and the others still open', async () => {
  const { dir, store, edit } = await savedRun();
  const name = `checkpoints/${readdirSync(join(dir, 'checkpoints'))[1]}`;
  edit(name, (text) => `${text.slice(0, -1)}x`);
  expect(await refusal(store.checkpoint(1))).toMatch(/^InputError.*step 1 .* fails its checksum/);
  rmSync(join(dir, name));
  expect(await refusal(store.checkpoint(1))).toMatch(/^InputError.*step 1 .* is missing/);
  expect(await store.checkpoint(0)).toEqual(checkpointAt(0));
  await commitStep(store, 1);
  expect(await store.checkpoint(1)).toEqual(checkpointAt(1));
});
