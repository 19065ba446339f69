/** The page as `npm start` serves it, in a browser with a WebGPU adapter. */
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { type BrowserSession, openBrowser } from '../support/browser';
import { type MockHub, startMockHub } from '../support/mock-hub';
import { PageDriver } from './page/driver';
import { dataFile, hubModels, QUICK, questions, TINY } from './page/inputs';

let hub: MockHub;
let browser: BrowserSession;

beforeAll(async () => {
  hub = await startMockHub(hubModels());
  vi.stubEnv('VITE_HF_ENDPOINT', hub.endpoint);
  browser = await openBrowser({ webgpu: true });
});
afterAll(async () => {
  vi.unstubAllEnvs();
  await Promise.all([browser?.close(), hub?.close()]);
});

test('trains on webgpu', async () => {
  await browser.page.goto('/');
  const user = new PageDriver(browser.page);
  await user.start({
    model: TINY,
    data: dataFile('boxes.jsonl', questions()),
    backend: 'webgpu',
    steps: 1,
    settings: QUICK,
  });
  expect(await user.rested()).toBe('Finished at step 1');
  expect(await user.fact('Backend')).toMatch(/^webgpu: /);
  expect(Number(await user.fact('Sampler–learner gap'))).toBeLessThan(0.005);
  expect(await user.transcript('Step 1: training')).toContain('exact match');
  expect(browser.logs.filter((line) => /^\[(error|uncaught|http)/.test(line))).toEqual([]);
});
