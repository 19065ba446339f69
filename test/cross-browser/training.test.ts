/** Two steps of the demo on the built site, compared with the same steps in Chromium. */
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { buildSite, type Site } from '../browser/page/site';
import { launchChromium } from '../support/browser';
import { openFirefox } from './firefox';
import type { Tab } from './programs';
import { openWebKit } from './webkit';

/** Few episodes, but enough for mixed rewards, and so for a gradient. Their code runs in the sandbox. */
const SETTINGS = 'steps=2&tasksPerStep=3&groupSize=4&eval.every=0&eval.test=false&workers=1&engine.threads=2';

type Facts = Record<string, string>;

let site: Site;
let inChromium: Facts;

beforeAll(async () => {
  site = await buildSite();
  const browser = await launchChromium(false);
  const page = await browser.newPage();
  const tab: Tab = {
    goto: async (address) => void (await page.goto(address)),
    evaluate: (text) => page.evaluate(text),
  };
  inChromium = await train(tab, 'simd').finally(() => browser.close());
});
afterAll(() => site?.close());

/** Returns the lines that the page shows about the finished run, by their names. */
async function train(tab: Tab, backend: string): Promise<Facts> {
  const until = <Result>(expression: string) =>
    vi.waitUntil(() => tab.evaluate<Result>(expression), { timeout: 240_000, interval: 500 });
  await tab.goto(`${site.isolated}#/train?v=1&job=assistant&backend=${backend}&${SETTINGS}`);
  const button = `[...document.querySelectorAll('form button:enabled')].find((each) => each.textContent === 'Train')`;
  await until(`Boolean(${button})`);
  await tab.evaluate(`${button}.click()`);
  const ending = await until(
    `document.querySelector('[role=alert], main[data-activity=idle] .run output')?.textContent`,
  );
  expect(ending).toBe('Finished at step 2');
  return tab.evaluate<Facts>(`Object.fromEntries(
    [...document.querySelectorAll('.run dl > div')].map((row) => ['dt', 'dd'].map((tag) => row.querySelector(tag).textContent)))`);
}

/** The second step's episodes are sampled from the first step's update, so its figures check both. */
function expectSameLearning(facts: Facts): void {
  for (const name of ['reward', 'num_tokens', 'trained_trajectories']) expect(facts[name], name).toBe(inChromium[name]);
  expect(Number(inChromium.grad_norm)).toBeGreaterThan(0);
  for (const name of ['grad_norm', 'entropy'])
    expect(Number(facts[name]) / Number(inChromium[name]), name).toBeCloseTo(1, 1);
  expect(Number(facts['Sampler–learner gap'])).toBeLessThan(0.005);
}

test.each([
  ['simd', /^simd: .* on 2 threads/],
  ['webgpu', /^webgpu: /],
])('Firefox trains on %s', async (backend, description) => {
  const facts = await train(await openFirefox({ webgpu: backend === 'webgpu' }), backend);
  expect(facts.Backend).toMatch(description);
  expectSameLearning(facts);
});

test('WebKit trains to the same weights with and without SharedArrayBuffer', async () => {
  const alone = await train(await openWebKit({ sharedMemory: false }), 'simd');
  expect(alone.Backend).toMatch(/^simd: .* on 1 thread\..*SharedArrayBuffer, which this browser lacks/);
  const threaded = await train(await openWebKit({ sharedMemory: true }), 'simd');
  expect(threaded.Backend).toMatch(/^simd: .* on 2 threads/);
  expectSameLearning(threaded);
  expect(threaded['Weights SHA-256']).toMatch(/^[0-9a-f]{64}$/);
  expect(alone['Weights SHA-256']).toBe(threaded['Weights SHA-256']);
});
