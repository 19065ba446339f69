import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { type BrowserSession, openBrowser } from '../support/browser';
import { storedChoice, TILED } from '../support/gpu-variants';
import { familySuite, modelSuite } from '../support/model-suite';
import { ofKind, testSuccess } from '../support/toy-run';

let browser: BrowserSession;
beforeAll(async () => {
  browser = await openBrowser({ webgpu: true, quickShaders: true });
});
afterAll(() => browser?.close());

const call = (name, ...args) => browser.call('test/browser/pages/engine.ts', name, ...args);

describe('webgpu', () => {
  // With no adapter this throws, and the tests fail.
  beforeAll(async () => expect(await call('open')).toEqual({ name: 'webgpu', maxTensorBytes: 2 ** 27 }));
  afterAll(() => call('close'));
  modelSuite((...args) => call('measure', ...args), true);
});

describe('webgpu with the kernels of a GPU', { tags: 'slow' }, () => {
  beforeAll(() => call('open', storedChoice(TILED)));
  afterAll(() => call('close'));
  familySuite((...args) => call('measure', ...args), 'qwen3');
});

describe('the two-turn toy task, on webgpu with Web Workers', { tags: 'slow' }, () => {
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

describe('a lost GPU device', { tags: 'slow' }, () => {
  const settings = { backend: 'webgpu', steps: 3, eval: { every: 0, test: false } };

  test('is replaced in mid-step, and the run ends as an unbroken one', async () => {
    const { unbroken, broken } = await call('trainLosingDevices', settings, ['rollout 1', 'learn 2']);
    expect(broken.filter(({ code }) => code === 'device-lost').map(({ step }) => step)).toEqual([1, 2]);
    expect(ofKind(broken, 'start').map(({ resumedFrom }) => resumedFrom)).toEqual([0, 1, 2]);
    expect(broken.at(-1).weightsSha256).toBe(unbroken.at(-1).weightsSha256);
  });

  test('ends the run when it is the third in a row', async () => {
    const losing = call('trainLosingDevices', { ...settings, steps: 1 }, Array(3).fill('rollout 0'));
    await expect(losing).rejects.toThrow(/The GPU device was lost.*simd/);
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
])(
  'a worker lost to a reward (%s) is replaced, and only the episode to blame is a fault',
  { tags: 'slow' },
  async (model, message) => {
    const settings = {
      steps: 1,
      method: 'reinforce',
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
  },
);
