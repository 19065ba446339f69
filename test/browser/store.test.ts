/** @module-tag slow */
import { createHash } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { CDPSession } from 'playwright-core';
import { afterAll, beforeAll, beforeEach, describe, expect, onTestFinished, test } from 'vitest';
import { type BrowserSession, openBrowser } from '../support/browser';
import { PAGE_RUN, storedText, weightsHash } from '../support/formats';
import { type MockHubOptions, SIGN_IN_PAGE, startMockHub } from '../support/mock-hub';
import { BLANK_PAGE } from '../support/server';
import { scratchFolder } from '../unit/store/folders';
import { checkpointAt, type contentsOf, HEADER, LFS_POINTER, noise, refusal, stepEvent } from '../unit/store/samples';
import { STORE_CASES } from '../unit/store/store-cases';

const PAGE = 'test/browser/pages/store.ts';
const IN_WORKER = 'test/browser/pages/store-in-worker.ts';
const WEIGHTS = noise(5_000_000);
const CONFIG = JSON.stringify({ name: 'piña '.repeat(100) });

let browser: BrowserSession;
let devtools: CDPSession;
const call = <Result>(name: string, ...args: unknown[]) => browser.call<Result>(PAGE, name, ...args);
const sha256 = (data: string | Uint8Array) => createHash('sha256').update(data).digest('hex');
/** No size lifts the limit. */
const setQuota = (quotaSize?: number) =>
  devtools.send('Storage.overrideQuotaForOrigin', { origin: browser.url, quotaSize });

beforeAll(async () => {
  browser = await openBrowser({ webgpu: false });
  devtools = await browser.page.context().newCDPSession(browser.page);
});
beforeEach(async () => {
  await browser.page.reload();
  await devtools.send('Storage.clearDataForOrigin', { origin: browser.url, storageTypes: 'all' });
  await setQuota();
});
afterAll(() => browser?.close());

describe('a run in IndexedDB', () => {
  test.each(Object.keys(STORE_CASES))('%s', async (name) => {
    expect(await call('runCase', name)).toEqual(STORE_CASES[name].expected);
  });

  test('is listed newest first after a reload, with its inputs', async () => {
    const sizes = [9_000_000, 0, 10];
    const ids = [await call('createRun', 3, sizes), await call('createRun', 0), await call('createRun', 1)];
    await browser.page.reload();
    expect(await call('list')).toEqual([
      { id: ids[2], created: expect.any(Number), header: HEADER, checkpoints: [0], bytes: expect.any(Number) },
      { id: ids[1], created: expect.any(Number), header: HEADER, checkpoints: [], bytes: 0 },
      { id: ids[0], created: expect.any(Number), header: HEADER, checkpoints: [0, 2], bytes: expect.closeTo(9e6, -5) },
    ]);
    const hashes = sizes.map((size) => ['año.jsonl', sha256(noise(size + 3).subarray(3))]);
    expect(await call('inputHashes', ids[0])).toEqual(hashes);
  });

  test('takes room only for what it keeps, in chunks', async () => {
    const other = await call('createRun', 1);
    const before = await call('rawRows');
    const id = await call('createRun', 0, [9_000_000]);
    for (const step of [1, 2]) await call('commit', id, step, 800_000);
    const { chunks } = await call<{ chunks: number[] }>('rawRows');
    expect([chunks.length, Math.max(...chunks)]).toEqual([5, 2 ** 23]);

    await call('remove', id);
    expect(await refusal(call('commit', id, 3))).toMatch(/^InputError.*it was deleted/);
    expect(await call('rawRows')).toEqual(before);
    expect(await call('contents', other)).toMatchObject({ checkpoints: [checkpointAt(0)] });
  });

  test('survives a full quota unharmed, and goes on when there is room', async () => {
    await setQuota(2_000_000);
    const id = await call('createRun', 2);
    const before = await call('contents', id);
    expect(await refusal(call('commit', id, 2, 800_000))).toMatch(/^InputError.*no space left/);
    expect(await refusal(call('createRun', 0, [9_000_000]))).toMatch(/^InputError.*no space left/);
    expect(await call('contents', id)).toEqual(before);
    expect(await call('list')).toHaveLength(1);
    await setQuota();
    await call('commit', id, 2);
    expect(await call('contents', id)).toMatchObject({ events: [0, 1, 2].map(stepEvent) });
  });

  test('keeps a whole commit when its worker is ended', async () => {
    const id = await call('createRun', 0);
    for (const delay of [0, 60, 170]) {
      const found = await browser.call<{ expected: unknown[] }>(IN_WORKER, 'killWriter', id, delay);
      expect(found).toMatchObject({ whole: true, events: found.expected, stored: found.expected.length });
    }
  });

  test('has one writer among the tabs, until that tab closes', async () => {
    const [id, other] = [await call<string>('createRun', 1), await call('createRun', 0)];
    const tab = await browser.page.context().newPage();
    await tab.goto(BLANK_PAGE);
    await tab.evaluate(`import('/${PAGE}').then((page) => page.lock('${id}'))`);
    expect(await refusal(call('lock', id))).toMatch(/^InputError.*in use.*another tab/);
    expect(await refusal(call('remove', id))).toMatch(/^InputError.*in use/);
    await call('remove', other);
    await tab.close();
    await call('lock', id);
    await call('unlock');
    await call('remove', id);
    expect(await call('list')).toEqual([]);
  });

  test('is refused where it is damaged', async () => {
    const id = await call('createRun', 1, [10]);
    for (const kind of ['checkpoint', 'input']) await call('overwriteRow', 'chunks', noise(10), [id, kind, 0, 0]);
    expect(await refusal(call('contents', id))).toMatch(/^InputError.*step 0.*fails its checksum/);
    expect(await refusal(call('inputHashes', id))).toMatch(/^InputError.*año\.jsonl fails its checksum/);
  });

  test('opens from the records of version 1, and takes another commit', async () => {
    await call('restoreDump', JSON.parse(storedText('indexeddb.json')));
    const listed = await call<{ id: string }[]>('list');
    expect(listed).toMatchObject([{ header: { config: PAGE_RUN.config }, checkpoints: [0, 1, 2] }]);
    const [{ id }] = listed;
    expect(await call('inputHashes', id)).toEqual([PAGE_RUN.input]);
    const { events, checkpoints } = await call<Awaited<ReturnType<typeof contentsOf>>>('contents', id);
    expect(weightsHash(checkpoints[2])).toBe(PAGE_RUN.weightsSha256);
    expect(events.find((event) => event.event === 'episodes' && event.step === 2)).toMatchObject({
      episodes: { length: 4, 0: { messages: expect.arrayContaining([expect.objectContaining({ role: 'user' })]) } },
    });

    await call('commit', id, 3);
    expect(await call('contents', id)).toMatchObject({
      events: [...events, stepEvent(3)],
      checkpoints: [checkpoints[0], checkpointAt(3)],
    });
  });

  test('is refused if a newer version saved it or the database', async () => {
    const id = await call('createRun', 0);
    await call('overwriteRow', 'runs', { id: 'new', created: 1, record: { format: 'rehearse-run', version: 2 } });
    expect(await call('list')).toMatchObject([{ id }, { id: 'new', problem: expect.stringMatching(/newer version/) }]);
    expect(await refusal(call('commit', 'new', 0))).toMatch(/^InputError.*newer version/);
    await browser.page.reload();
    await call('list'); // an open connection must not hold the upgrade up
    await call('upgradeDatabase');
    await browser.page.reload();
    expect(await refusal(call('list'))).toMatch(/^InputError.*newer version/);
  });
});

describe('the hub through OPFS', () => {
  const FILES = ['config.json', 'model.safetensors', 'chat_template.jinja'];
  const HASHES = [sha256(CONFIG), sha256(WEIGHTS), undefined];

  async function setUp(options?: MockHubOptions) {
    const hub = await startMockHub({}, options);
    onTestFinished(() => hub.close());
    const revision = hub.publish('acme/tiny', { 'config.json': CONFIG, 'model.safetensors': WEIGHTS });
    return { hub, revision, endpoint: hub.endpoint };
  }

  test.each([true, false])('a worker downloads past a drop, and a reload asks nothing (sizes: %s)', async (sizes) => {
    const { hub, endpoint, revision } = await setUp({ token: 'right', gzip: true, sizes });
    hub.inject('model.safetensors', { drop: 2_000_000 }, 2);
    expect(await browser.call(IN_WORKER, 'readHubInWorker', { endpoint, token: 'right' }, FILES)).toEqual(HASHES);
    const downloads = hub.requests.splice(0).filter(({ origin }) => origin === 'cdn');
    expect(downloads.map(({ authorization }) => authorization)).toEqual([undefined, undefined, undefined]);
    await browser.page.reload();
    expect(await call('readHub', { endpoint, revision }, FILES)).toEqual(HASHES);
    expect(hub.requests).toEqual([]);
  });

  test('a gated model is told from an unknown one across origins', async () => {
    const { endpoint } = await setUp({ token: 'right' });
    expect(await refusal(call('readHub', { endpoint }, FILES))).toMatch(/^InputError: acme\/tiny is gated/);
  });

  test('half a file, a web page and a reader that stops leave nothing cached', async () => {
    const { hub, endpoint } = await setUp();
    expect(await call('stopReadingEarly', { endpoint }, FILES[1])).toBeLessThan(WEIGHTS.length);
    hub.inject(FILES[1], { body: WEIGHTS.subarray(0, 2_500_000) }, Infinity);
    expect(await refusal(call('readHub', { endpoint }, [FILES[1]]))).toMatch(/^InputError.*2500000 bytes came/);
    hub.inject(FILES[0], { body: SIGN_IN_PAGE }, Infinity);
    expect(await refusal(call('readHub', { endpoint }, FILES))).toMatch(/^InputError.*a web page came/);
    expect(await call('cachedFiles')).toEqual([]);
  });

  test('an entry appears only when finished, whatever another writer of it does', async () => {
    expect(await call('whileWriting')).toEqual([undefined, 1]);
    expect(await call('cachedFiles')).toEqual(['a']);
  });

  test('a chunk that is part of a larger buffer is written without the rest', async () => {
    expect(await call('writePartialView')).toBe(23);
  });

  test('without createWritable an entry still appears whole, and what a killed writer left is removed', async () => {
    await browser.call(IN_WORKER, 'callInWorker', 'startWithoutStreams');
    expect(await call('cachedFiles')).toEqual([expect.stringMatching(/partial$/)]);
    await browser.page.reload();
    expect(await browser.call(IN_WORKER, 'callInWorker', 'writeWithoutStreams')).toEqual([undefined, 1, 2]);
    expect(await call('cachedFiles')).toEqual(['a']);
  });

  test('a model loads when the quota is full, and when there is no OPFS', async () => {
    const { endpoint } = await setUp();
    await setQuota(1_000_000);
    expect(await call('readHub', { endpoint }, FILES)).toEqual(HASHES);
    expect(await call('cachedFiles')).toEqual(['config.json']);
    await call('hideOpfs');
    expect(await call('readHub', { endpoint }, FILES)).toEqual(HASHES);
  });
});

describe('a picked folder', () => {
  const MODEL = { 'config.json': CONFIG, 'tokenizer.json': '{}', 'model.safetensors': WEIGHTS };
  const sharded = (...shards: string[]) => ({
    'config.json': CONFIG,
    'tokenizer.json': '{}',
    'model.safetensors.index.json': JSON.stringify({ weight_map: { ...shards } }),
  });

  async function pick(files: Record<string, string | Uint8Array>) {
    const dir = join(scratchFolder(), 'my model');
    for (const [name, content] of Object.entries(files)) {
      mkdirSync(dirname(join(dir, name)), { recursive: true });
      writeFileSync(join(dir, name), content);
    }
    await browser.page.setContent('<input type="file" webkitdirectory>');
    await browser.page.setInputFiles('input', dir);
    return call<string>('importPicked');
  }

  test('opens after a reload, and only the needed files are copied', async () => {
    const name = await pick({ ...MODEL, 'optimizer.pt': 'large', 'onnx/config.json': '{}' });
    expect(name).toMatch(/^local:my_model-[0-9a-f]{12}$/);
    await browser.page.reload();
    const hashes = await call('readImported', name, ['config.json', 'model.safetensors', 'optimizer.pt']);
    expect(hashes).toEqual([sha256(CONFIG), sha256(WEIGHTS), undefined]);
    expect(await call('cachedFiles')).toEqual(['config.json', 'manifest.json', 'model.safetensors', 'tokenizer.json']);
  });

  test('is named by its content', async () => {
    const name = await pick(MODEL);
    expect(await pick(MODEL)).toBe(name);
    expect(await pick({ ...MODEL, 'model.safetensors': WEIGHTS.with(-2, ~WEIGHTS[WEIGHTS.length - 2]) })).not.toBe(
      name,
    );
  });

  test('brings the shards that its index names', async () => {
    const name = await pick({ ...sharded('a', 'parts/b', 'a'), a: '1', 'parts/b': '2', c: '3' });
    expect(await call('readImported', name, ['a', 'parts/b', 'c'])).toEqual([sha256('1'), sha256('2'), undefined]);
  });

  test.each([
    ['no model', { 'notes.txt': 'x' }, /has no config\.json/],
    ['two models', { 'a/config.json': '{}', 'b/config.json': '{}' }, /several models/],
    ['a missing shard', sharded('a'), /my model has no a\./],
    ['a shard outside it', sharded('../a'), /not a path inside/],
    ['an empty index', sharded(), /does not list/],
    ['a Git LFS pointer', { ...MODEL, 'model.safetensors': LFS_POINTER }, /Git LFS pointer/],
  ])('with %s is refused', async (_name, files, message) => {
    await expect(pick(files)).rejects.toMatchObject({ name: 'InputError', message: expect.stringMatching(message) });
  });

  test('that does not fit leaves nothing behind', async () => {
    await setQuota(1_000_000);
    expect(await refusal(pick(MODEL))).toMatch(/^InputError.*no space left/);
    expect(await call('cachedFiles')).toEqual([]);
    expect(await refusal(call('readImported', 'local:gone-0', []))).toMatch(/^InputError.*Pick its folder again/);
  });
});
