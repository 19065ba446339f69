import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { type BrowserSession, openBrowser } from '../support/browser';
import { modelSuite } from '../support/model-suite';
import { ofKind, testSuccess } from '../support/toy-run';

let browser: BrowserSession;
beforeAll(async () => {
  browser = await openBrowser({ webgpu: true });
});
afterAll(() => browser?.close());

const call = (name, ...args) => browser.call('test/browser/pages/engine.ts', name, ...args);

describe('webgpu', () => {
  // With no adapter this throws, and the tests fail.
  beforeAll(async () => expect(await call('open')).toEqual({ name: 'webgpu', maxTensorBytes: 2 ** 27 }));
  afterAll(() => call('close'));
  modelSuite((...args) => call('measure', ...args));
});

describe('the two-turn toy task, on webgpu with Web Workers', () => {
  test('is learnt', async () => {
    const events = await call('trainToy', { backend: 'webgpu' });
    expect(ofKind(events, 'start')[0].backend).toBe('webgpu');
    const [before, after] = testSuccess(events);
    expect(before).toBeLessThanOrEqual(0.25);
    expect(after).toBe(1);
    for (const { metrics } of ofKind(events, 'step'))
      expect(metrics['sampling/sampling_logp_difference/mean']).toBeLessThan(0.005);
  });

  test('is not learnt from shuffled rewards', async () => {
    const events = await call('trainToy', { backend: 'webgpu', reward: { shuffle: true } });
    expect(ofKind(events, 'step').some(({ metrics }) => metrics.trained_trajectories > 0)).toBe(true);
    expect(testSuccess(events)[1]).toBeLessThanOrEqual(0.25);
  });
});

test('auto passes over a software adapter, and says so', async () => {
  const [start] = ofKind(await call('trainToy', { backend: 'auto', steps: 0 }), 'start');
  const software = await browser.page.evaluate(
    async () => (await navigator.gpu.requestAdapter()).info.isFallbackAdapter,
  );
  expect(start).toMatchObject(
    software ? { backend: 'simd', device: expect.stringContaining('software') } : { backend: 'webgpu' },
  );
});

test.each([
  ['endless-loop', /did not answer within 3 s/],
  ['crash', /worker died.*out of luck/],
])('a worker lost to a reward (%s) is replaced, and only the episode to blame is a fault', async (model, message) => {
  const settings = {
    steps: 1,
    groupSize: 1,
    workers: 1,
    eval: { every: 0, test: false },
    rollout: { timeoutSeconds: 3 },
  };
  const sound = ofKind(await call('trainToy', settings), 'episodes')[0].episodes;
  const events = await call('trainToy', { ...settings, model });
  expect(ofKind(events, 'step')[0].metrics.faults).toBe(1);
  expect(ofKind(events, 'warning')[0].message).toMatch(message);
  // Groups are numbered by their places, which close up when one is left out.
  const others = sound
    .filter(({ task }) => task !== 'train-bd')
    .map((each, group) => ({ ...each, trace: { ...each.trace, group } }));
  expect(ofKind(events, 'episodes')[0].episodes).toEqual(others);
});
