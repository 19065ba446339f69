/** What differs between browsers, with their globals stood in for. */
import { afterEach, describe, expect, test, vi } from 'vitest';
import { download } from '../../../src/data/download';
import { EndpointClient } from '../../../src/endpoint/client';
import { Server } from '../../../src/envs/outside/server';
import { deviceKind } from '../../../src/platform/browser/handheld';
import { workerPlatform } from '../../../src/platform/browser/worker-platform';
import { HubClient } from '../../../src/store/hub/client';
import { findProgram } from '../../cross-browser/programs';

const SAFARI = 'Mozilla/5.0 (Macintosh; Intel Mac OS X 10_15_7) AppleWebKit/605.1.15 Version/18.0 Safari/605.1.15';
const CHROME = 'Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 Chrome/140.0.0.0 Safari/537.36';

afterEach(() => vi.unstubAllGlobals());

test.each([
  ['an iPhone', 'Mozilla/5.0 (iPhone; CPU iPhone OS 18_0 like Mac OS X)', 5, false, true],
  ['an Android tablet with a pen', 'Mozilla/5.0 (Linux; Android 10; K)', 5, true, true],
  ['an iPad with a trackpad, which says that it is a Mac', SAFARI, 5, true, true],
  ['an Android tablet that says that it is a desktop', CHROME, 5, false, true],
  ['a Mac', SAFARI, 0, true, false],
  ['a laptop with a touch screen', CHROME, 10, true, false],
  ['a computer with no mouse', CHROME, 0, false, false],
])('%s is told apart', (_name, userAgent, maxTouchPoints, finePointer, handheld) => {
  vi.stubGlobal('navigator', { userAgent, maxTouchPoints });
  vi.stubGlobal('matchMedia', () => ({ matches: finePointer }));
  expect(deviceKind()).toEqual({ handheld });
});

test('an isolated page has threads only if it has SharedArrayBuffer too', () => {
  vi.stubGlobal('navigator', {});
  vi.stubGlobal('crossOriginIsolated', true);
  expect(workerPlatform({}).spawnThread).toBeDefined();
  vi.stubGlobal('SharedArrayBuffer', undefined);
  expect(workerPlatform({}).spawnThread).toBeUndefined();
});

describe.each([
  ['a data file', (url) => download(`${url}/rows.csv`)],
  ['an environment', (url) => new Server(url, {}, 1).request('/schema')],
  [
    'a mirror of the hub',
    (endpoint) => {
      const hub = new HubClient('acme/tiny', { endpoint, patience: { retryMs: 1 } });
      return hub.retrying('it', () => hub.get('file', 'it'));
    },
  ],
  [
    'an endpoint',
    (url) =>
      new EndpointClient({ url, model: 'm', concurrency: 1, requestsPerMinute: 6e4 }, '', { tries: 1 }).complete(
        { messages: [], tools: [] },
        new AbortController().signal,
      ),
  ],
])('a failed request for %s', (_what, request) => {
  async function failure(userAgent: string, protocol: string, url: string): Promise<string> {
    vi.stubGlobal('navigator', { userAgent });
    vi.stubGlobal('location', { protocol });
    vi.stubGlobal('fetch', () => Promise.reject(new TypeError('Load failed')));
    return request(url).catch(String);
  }

  test('names the block on http:// from an HTTPS page', async () => {
    expect(await failure(SAFARI, 'https:', 'http://localhost:8000')).toContain('Safari blocks http://localhost on');
    expect(await failure(CHROME, 'https:', 'http://server.test')).toContain('Browsers block http:// addresses');
  });

  test.each([
    [CHROME, 'https:', 'http://localhost:8000'],
    [SAFARI, 'http:', 'http://localhost:8000'],
    [SAFARI, 'https:', 'https://server.test'],
  ])('blames no block where there is none (%#)', async (...circumstances) => {
    const message = await failure(...circumstances);
    expect(message).toMatch(/cannot be reached|download failed/);
    expect(message).not.toContain('block');
  });
});

test('a data file is asked for with no referrer, since it may lie on the hub', async () => {
  const fetch = vi.fn(async () => new Response('a,b'));
  vi.stubGlobal('fetch', fetch);
  await download('https://server.test/rows.csv');
  expect(fetch.mock.calls[0][1]).toMatchObject({ referrerPolicy: 'no-referrer' });
});

test('a browser that the tests lack is an error that says what to install', () => {
  const find = (env) => () => findProgram(['firefox-esr'], 'FIREFOX_PATH', 'firefox-esr', env);
  expect(find({ PATH: '' })).toThrow(/firefox-esr is not on PATH.*apt-get install firefox-esr/);
  expect(find({ FIREFOX_PATH: '/no/such' })).toThrow(/FIREFOX_PATH is \/no\/such, which does not exist/);
});
