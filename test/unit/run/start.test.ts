import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, expect, onTestFinished, test, vi } from 'vitest';
import type { RunStore } from '../../../src/core/run-store';
import { folderHome } from '../../../src/platform/node/run-home';
import type { Job } from '../../../src/run/session';
import { startRun } from '../../../src/run/start';
import { configOf } from '../../../src/settings/plan';
import { folderStore } from '../../../src/store/node/folder-store';
import { RunManager } from '../../../src/ui/workers/manager';
import { Trainer } from '../../../src/ui/workers/trainer';

// In place of training, one event is stored.
vi.mock('../../../src/run/jobs', () => ({
  runTraining: (job: Job, store: RunStore) =>
    store.append([{ event: 'warning', step: 0, code: 'thread-lost', message: `seed ${job.config.seed}` }]),
}));

afterEach(() => vi.unstubAllGlobals());

const PLAN = { preset: 'assistant', settings: { seed: '7' } };

test('a folder with a checkpoint and no header is refused, and not trained on', async () => {
  const run = await mkdtemp(join(tmpdir(), 'rehearse-start-'));
  onTestFinished(() => rm(run, { recursive: true }));
  const zeros = new Float32Array(2);
  const learner = { weights: zeros, firstMoments: zeros, secondMoments: zeros, updates: 0 };
  await folderStore(run).commit({ step: 0, learner, loop: {} }, [], []);

  const request = { run, configure: () => configOf(PLAN), refusal: 'It holds a run.' };
  await expect(startRun(folderHome, request, {} as Job)).rejects.toThrow('It holds a run.');
  expect(await folderStore(run).events()).toEqual([]);
});

test('under Node, a file that a saved run names without its text is not read', async () => {
  const file = 'examples/calendar.js';
  const { config } = await folderHome.read(configOf({ preset: 'own', settings: { 'env.file': file } }));
  expect(config.env).toMatchObject({ file });
  expect(config.env.source).toBeUndefined();
});

test('the page trains a run that is kept in memory, through its port', async () => {
  vi.stubGlobal('navigator', {});
  vi.stubGlobal('crossOriginIsolated', false);
  const [manager, trainer] = [new RunManager(), new Trainer()];
  const id = await manager.create({ ...PLAN, data: [] });
  const lent = (await manager.lend(id)) as MessagePort;
  onTestFinished(() => lent.close());

  expect(await trainer.claim(id, lent)).toBe(true);
  await trainer.train(() => {});
  expect((await manager.view(id)).warnings).toMatchObject([{ message: 'seed 7' }]);
});
