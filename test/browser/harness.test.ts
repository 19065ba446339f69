import { afterAll, beforeAll, expect, test } from 'vitest';
import { type BrowserSession, openBrowser } from '../support/browser';

const PAGE = 'test/browser/pages/harness.ts';
let full: BrowserSession;
let bare: BrowserSession;

beforeAll(async () => {
  [full, bare] = await Promise.all([openBrowser({ webgpu: true }), openBrowser({ webgpu: false, isolated: false })]);
});
afterAll(() => Promise.all([full?.close(), bare?.close()]));

test('WebGPU and isolation are there only when asked for', async () => {
  expect(await full.call(PAGE, 'abilities')).toEqual({ isolated: true, adapter: true });
  expect(await bare.call(PAGE, 'abilities')).toEqual({ isolated: false, adapter: false });
});

test('data goes to the page and back unchanged', async () => {
  const args = [{ text: 'piña', list: [1, null] }, Number.NaN, new Float32Array([0.5, 2])];
  expect(await full.call(PAGE, 'echo', ...args)).toEqual(args);
});

test('an error comes back with its name and what the page logged', async () => {
  await expect(full.call(PAGE, 'fail')).rejects.toMatchObject({
    name: 'InputError',
    message: expect.stringMatching(/^no such model.*about to fail/s),
  });
  await expect(full.call(PAGE, 'absent')).rejects.toThrow('exports no function named absent');
  await expect(full.call('absent.ts', 'echo')).rejects.toThrow(/http 404.*absent\.ts/);
});

test('packages that only a worker imports load without a reload of the page', async () => {
  const loadedAt = await full.page.evaluate(() => performance.timeOrigin);
  expect(await full.call(PAGE, 'sumInWorker', [1, 2, 3])).toEqual({ sum: 6, oneRegistry: true });
  expect(await full.page.evaluate(() => performance.timeOrigin)).toBe(loadedAt);
});
