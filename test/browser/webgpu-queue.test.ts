/** @module-tag slow */
import { afterAll, beforeAll, expect, test } from 'vitest';
import { MAX_IN_FLIGHT } from '../../src/tensor/webgpu/submissions';
import { type BrowserSession, openBrowser } from '../support/browser';

let browser: BrowserSession;

beforeAll(async () => {
  browser = await openBrowser({ webgpu: true });
});
afterAll(() => browser?.close());

const run = (name: string, ...args: unknown[]) =>
  browser.call('test/browser/pages/webgpu-in-worker.ts', 'run', name, ...args);

test('a long pass has a bounded number of submissions in flight, and keeps its order', async () => {
  expect(await run('manySubmissions')).toEqual({ total: [5050], peak: MAX_IN_FLIGHT });
});

test.each([
  ['refused', /The GPU refused a command/],
  ['lost', /The GPU device was lost/],
])('the next readback reports work that was held back and then %s', async (failure, message) => {
  expect(await run('failureInBacklog', failure)).toMatch(message);
});

test('a browser that reports finished work by itself gets no empty submissions', async () => {
  expect(await run('readbacks')).toMatchObject({ during: 0, after: 0 });
});

test('auto takes simd where the GPU fails its known answers, and says so', async () => {
  expect(await run('autoOnFaultyGpu')).toEqual({
    name: 'simd',
    description: expect.stringMatching(
      /\(WebGPU failed to start: The GPU computes wrong numbers: on Acme 9, [^A-Z]*\)$/,
    ),
    sum: [3],
  });
});
