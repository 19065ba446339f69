import { writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import type { ModelSource } from '../../../src/core/model-source';
import type { FileCache } from '../../../src/store/file-cache';
import { type HubOptions, hubSource } from '../../../src/store/hub/hub-source';
import { folderCache } from '../../../src/store/node/folder-cache';
import { type Fault, LISTING, type MockHubOptions, SIGN_IN_PAGE, startMockHub } from '../../support/mock-hub';
import { filesIn, scratchFolder } from './folders';
import { noise, refusal } from './samples';

const ID = 'acme/tiny';
const FILE = 'model.safetensors';
const WEIGHTS = noise(1_000_000);
const CONFIG = JSON.stringify({ name: 'piña '.repeat(100) });
const MODEL = { 'config.json': CONFIG, [FILE]: WEIGHTS, 'a b/c#?.txt': 'odd' };

async function setUp(options?: MockHubOptions) {
  const hub = await startMockHub({ [ID]: MODEL }, options);
  onTestFinished(() => hub.close());
  const dir = scratchFolder();
  const open = (more?: Partial<HubOptions>, id = ID) =>
    hubSource(id, { endpoint: hub.endpoint, cache: folderCache(dir), patience: { retryMs: 1 }, ...more });
  /** The names of the model's files in the cache, partial ones included. */
  const cached = () => Object.keys(filesIn(dir)).flatMap((path) => (path.includes('revisions') ? [] : basename(path)));
  const downloads = () => hub.requests.filter(({ origin }) => origin === 'cdn');
  return { hub, dir, open, cached, downloads };
}

async function chunksOf(source: ModelSource) {
  const stream = await source.stream(FILE);
  if (!stream) throw new Error('The model has no weights.');
  return stream.chunks;
}
const readsRightWeights = async (source: ModelSource) => (await buffer(await chunksOf(source))).equals(WEIGHTS);

describe.each<[string, MockHubOptions]>([
  ['the hub', { gzip: true }],
  ['a mirror that lists no sizes', { sizes: false, gzip: true }],
  ['a mirror with no sizes and no ranges', { sizes: false, ranges: false }],
])('%s', (_name, options) => {
  test('a pinned, cached model makes no request, absent files included', async () => {
    const { hub, open } = await setUp(options);
    const readAll = async (source: ModelSource) => {
      expect(await source.text('config.json')).toBe(CONFIG);
      expect(await source.text('a b/c#?.txt')).toBe('odd');
      expect(await source.text('chat_template.jinja')).toBeUndefined();
      expect((await source.stream(FILE))?.size).toBe(WEIGHTS.length);
      expect(await readsRightWeights(source)).toBe(true);
    };
    const first = await open();
    expect(first).toMatchObject({ name: ID, revision: hub.publish(ID, MODEL) });
    await readAll(first);
    hub.requests.length = 0;
    await readAll(await open({ revision: first.revision }));
    expect(hub.requests).toEqual([]);
  });

  test('a cached file that was cut short is downloaded again', async () => {
    const { dir, open } = await setUp(options);
    const source = await open();
    await readsRightWeights(source);
    writeFileSync(join(dir, 'v1/hub', ID, `${source.revision}`, FILE), WEIGHTS.subarray(0, 500));
    expect(await readsRightWeights(await open())).toBe(true);
  });

  test('a web page with status 200 is never taken for a file', async () => {
    const { hub, open, cached } = await setUp(options);
    hub.inject('config.json', { body: SIGN_IN_PAGE.padEnd(Buffer.byteLength(CONFIG)) }, Infinity);
    expect(await refusal((await open()).text('config.json'))).toMatch(/^InputError.*config\.json.*a web page came/);
    expect(cached()).toEqual([]);
  });

  test('a dropped connection is taken up where it ended', async () => {
    const { hub, open, downloads } = await setUp(options);
    const chunks = await chunksOf(await open());
    hub.inject(FILE, { drop: 400_000 }, 2);
    expect((await buffer(chunks)).equals(WEIGHTS)).toBe(true);
    expect(downloads().at(-1)?.range).toMatch(/^bytes=[1-9]\d+-$/);
    hub.requests.length = 0;
    expect(await readsRightWeights(await open())).toBe(true);
    expect(downloads()).toEqual([]);
  });
});

describe('revisions', () => {
  test('a source stays at its commit while the branch moves on', async () => {
    const { hub, open } = await setUp();
    const old = await open();
    const moved = hub.publish(ID, { 'config.json': '{}' });
    const fresh = await open();
    expect([fresh.revision, await fresh.text('config.json')]).toEqual([moved, '{}']);
    expect(await old.text('config.json')).toBe(CONFIG);
  });

  test('with no network a cached model opens, and any other is refused', async () => {
    const { hub, open } = await setUp();
    const online = await open();
    await readsRightWeights(online);
    await hub.close();
    const offline = await open();
    expect(offline.revision).toBe(online.revision);
    expect(await readsRightWeights(offline)).toBe(true);
    expect(await offline.text('chat_template.jinja')).toBeUndefined();
    expect(await refusal(offline.text('config.json'))).toMatch(/^InputError.*cannot be reached.*Check the network/);
    expect(await refusal(open({}, 'acme/other'))).toMatch(/^InputError.*cannot be reached/);
  });

  test('a web page in place of the listing is refused', async () => {
    const { hub, open, dir } = await setUp();
    hub.inject(LISTING, { body: SIGN_IN_PAGE }, Infinity);
    expect(await refusal(open())).toMatch(/^InputError.*not a list of files/);
    expect(filesIn(dir)).toEqual({});
  });
});

describe('readers', () => {
  test('get chunks before the download ends, and leave nothing if they stop early', async () => {
    const { hub, open, cached } = await setUp();
    hub.inject(FILE, { stall: 300_000 });
    let during: string[] = [];
    for await (const _ of await chunksOf(await open())) {
      during = cached();
      break;
    }
    expect(during).toEqual([expect.stringMatching(/\.partial$/)]);
    expect(cached()).toEqual([]);
  });

  test('that stop at the last byte leave the file cached', async () => {
    const { open, cached } = await setUp();
    let left = WEIGHTS.length;
    for await (const chunk of await chunksOf(await open())) {
      left -= chunk.length;
      if (left === 0) break;
    }
    expect(cached()).toEqual([FILE]);
  });

  test.each(['open', 'write', 'finish'])('do not notice a cache that is full at %s', async (moment) => {
    const { open, dir, cached } = await setUp();
    const real = folderCache(dir);
    const full = () => Promise.reject(new DOMException('full', 'QuotaExceededError'));
    const write: FileCache['write'] = async (key) =>
      moment === 'open' ? full() : { ...(await real.write(key)), [moment]: full };
    expect(await readsRightWeights(await open({ cache: { read: real.read, write } }))).toBe(true);
    expect(cached()).toEqual([]);
  });
});

describe('faults', () => {
  const faults: [string, Fault, RegExp][] = [
    ['429', { status: 429 }, /limiting requests/],
    ['503', { status: 503 }, /HTTP 503/],
    ['an early drop', { drop: 10 }, /connection was lost|cannot be reached/],
    ['a web page', { body: SIGN_IN_PAGE }, /a web page came/],
    ['half a file', { body: WEIGHTS.subarray(0, 500_000) }, /500000 bytes came where 1000000/],
    ['an error text of no stated length', { body: 'Try later', chunked: true }, /9 bytes came/],
  ];

  test.each(faults)('%s is tried again', async (_name, fault) => {
    const { hub, open } = await setUp();
    hub.inject(FILE, fault, 2);
    expect(await readsRightWeights(await open())).toBe(true);
  });

  test.each(faults)('%s that lasts is given up after five tries, uncached', async (_name, fault, message) => {
    const { hub, open, cached, downloads } = await setUp();
    hub.inject(FILE, fault, Infinity);
    const outcome = await refusal(readsRightWeights(await open()));
    expect(outcome).toContain(`InputError: Could not download ${FILE} of ${ID}`);
    expect(outcome).toMatch(message);
    expect(downloads()).toHaveLength(5);
    expect(cached()).toEqual([]);
  });

  test.each([500_000, 1_000_001])('a wrong file of %i bytes is never joined to the right one', async (length) => {
    const { hub, open, cached } = await setUp();
    hub.inject(FILE, { body: noise(length, 2), chunked: true });
    expect(await refusal(readsRightWeights(await open()))).toMatch(/^InputError.*where 1000000 were expected/);
    expect(cached()).toEqual([]);
  });

  test('a long download survives more drops than one request may', async () => {
    const { hub, open } = await setUp();
    const large = Buffer.concat(Array.from({ length: 24 }, () => WEIGHTS));
    hub.publish(ID, { [FILE]: large });
    hub.inject(FILE, { drop: 3_000_000 }, 6);
    expect((await buffer(await chunksOf(await open()))).equals(large)).toBe(true);
  });

  test('a silent connection is replaced', async () => {
    const { hub, open } = await setUp();
    hub.inject(FILE, { stall: 300_000 });
    expect(await readsRightWeights(await open({ patience: { retryMs: 1, silenceMs: 1000 } }))).toBe(true);
  });

  test.each([{ 'Retry-After': '1' }, { RateLimit: '"pages";r=7;t=90, "api";r=0;t=1' }])(
    '%o is obeyed',
    async (headers) => {
      const { hub, open } = await setUp();
      const timer = vi.spyOn(globalThis, 'setTimeout');
      onTestFinished(() => timer.mockRestore());
      hub.inject(LISTING, { status: 429, headers });
      await open();
      expect(timer.mock.calls).toContainEqual([expect.any(Function), 1000]);
      expect(hub.requests).toHaveLength(2);
    },
  );

  const LIMITED = { status: 429, headers: { RateLimit: '"api";r=0;t=200' } };
  test.each([
    [LIMITED, undefined, /limiting requests.*Try again in 200 s, or give a Hugging Face token/],
    [LIMITED, 'any', /Try again in 200 s, or load/],
    [{ status: 503, headers: { 'Retry-After': new Date(Date.now() + 9e6).toUTCString() } }, '', /again in \d{4} s/],
  ])('a long pause is named at once: %#', async (fault, token, message) => {
    const { hub, open } = await setUp();
    hub.inject(LISTING, fault);
    expect(await refusal(open({ token }))).toMatch(message);
    expect(hub.requests).toHaveLength(1);
  });

  test('a cached model opens while the hub limits requests', async () => {
    const { hub, open } = await setUp();
    const { revision } = await open();
    hub.inject(LISTING, LIMITED);
    expect((await open()).revision).toBe(revision);
  });
});

describe('refusals', () => {
  test.each(['', 'a/b/c', '../a', 'a/b?x', 'a b', 'https://example.test/a/b', 'a/b.git', 'a/ñ'])(
    '"%s" is no id, and is not asked for',
    async (id) => {
      const { hub, open } = await setUp();
      expect(await refusal(open({}, id))).toMatch(/^InputError.*not a Hugging Face model id/);
      expect(hub.requests).toEqual([]);
    },
  );

  test('an unknown model or revision is named, with no retry', async () => {
    const { hub, open } = await setUp();
    expect(await refusal(open({}, 'acme/typo'))).toMatch(/^InputError.*no model acme\/typo.*spelling/);
    expect(await refusal(open({ token: 'any' }, 'acme/typo'))).toMatch(/^InputError.*no model acme\/typo/);
    expect(await refusal(open({ revision: 'refs/pr/1' }))).toMatch(/^InputError.*no such revision.*refs\/pr\/1/);
    expect(await refusal(open({ revision: '..' }))).toMatch(/^InputError.*not a revision/);
    expect(hub.requests).toHaveLength(3);
  });

  test('a gated model needs its token, which goes to the hub alone', async () => {
    const { open, downloads, dir } = await setUp({ token: 'right-token' });
    expect(await refusal((await open()).text('config.json'))).toMatch(/^InputError.*gated.*401.*give a .* token/);
    expect(await refusal((await open({ token: 'wrong' })).text('config.json'))).toMatch(/gated.*403.*your token/);
    expect(await readsRightWeights(await open({ token: 'right-token\n' }))).toBe(true);
    expect(downloads().map(({ authorization }) => authorization)).toEqual([undefined]);
    expect(JSON.stringify(filesIn(dir)).includes('right-token')).toBe(false);
  });

  test.each([
    [401, 'Invalid credentials in Authorization header', /^InputError.*does not accept the .* token/],
    [403, 'Access to this resource is disabled.', /^InputError.*has disabled acme\/tiny/],
  ])('%i with "%s" gets its own cause', async (status, said, message) => {
    const { hub, open } = await setUp();
    hub.inject(LISTING, { status, headers: { 'X-Error-Message': said } });
    expect(await refusal(open({ token: 'any' }))).toMatch(message);
  });

  test('a malformed token is refused without being shown', async () => {
    const { open } = await setUp();
    const outcome = await refusal(open({ token: 'first\nsecond' }));
    expect(outcome).toMatch(/^InputError.*token/);
    expect(outcome).not.toContain('second');
  });
});
