/** Runs that are too large, too slow or asked for something that they cannot do. */
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { wrap } from 'comlink';
import { expect, onTestFinished, test, vi } from 'vitest';
import type { RunStore } from '../../../src/core/run-store';
import { fromDefinition } from '../../../src/envs/from-definition';
import { folderHome } from '../../../src/platform/node/run-home';
import { runEvaluation } from '../../../src/run/jobs';
import { startRun } from '../../../src/run/start';
import { memoryStore } from '../../../src/store/memory-store';
import { RunManager } from '../../../src/ui/workers/manager';
import { toyConfig, toyDefinition, toySource } from '../../support/toy';
import { inProcessWorker, ofKind, runToy } from '../../support/toy-run';
import { scratchFolder } from '../store/folders';

const small = { eval: { every: 0, test: false }, workers: 1, steps: 1, groupSize: 4 };
const withParts = (parts, options = {}) => ({
  platform: { spawnSimulator: () => inProcessWorker(() => fromDefinition({ ...toyDefinition, ...parts })) },
  ...options,
});
const never = () => new Promise(() => {});
const oneLongPrompt = withParts({ prompt: ({ id, task }) => (id.endsWith('bd') ? 'ab'.repeat(50) : task.door) });

test('a task whose prompt is too long is named, counted and left out, in training and in a score', async () => {
  const events = await runToy({ ...small, kl: 0.1, eval: { every: 1, test: false } }, oneLongPrompt);
  expect(ofKind(events, 'step')[0].metrics).toMatchObject({ faults: 4, episodes: 12 });
  expect(ofKind(events, 'eval')[0]).toMatchObject({ tasks: 3, metrics: { faults: 1 } });
  expect(ofKind(events, 'warning').map(({ message }) => message)).toContainEqual(
    expect.stringMatching(/train-bd.*The prompt has 102 tokens.*rollout\.maxTokens=32/),
  );
});

test('a step that draws only a long prompt does not end the run', async () => {
  const events = await runToy({ ...small, kl: 0.1, tasksPerStep: 1, steps: 4 }, oneLongPrompt);
  const faults = ofKind(events, 'step').map(({ metrics }) => metrics.faults);
  expect(faults.sort()).toEqual([0, 0, 0, 4]);
});

test('a run in which no prompt fits is refused', async () => {
  await expect(runToy({ ...small, kl: 0.1 }, withParts({ prompt: () => 'ab'.repeat(50) }))).rejects.toMatchObject({
    name: 'InputError',
    message: expect.stringMatching(/None of 4 training tasks.*rollout\.maxTokens/),
  });
});

test.each([
  [{ tasksPerStep: 4096, groupSize: 1024 }, '4,194,304 episodes a step, and the limit is 16,384'],
  [{ groupSize: 1 }, 'would learn nothing'],
  [{ method: 'distill' }, 'There is no teacher'],
])('%j is refused before the run’s folder is made', async (settings, message) => {
  const home = scratchFolder();
  const request = { run: join(home, 'run'), configure: () => toyConfig(settings) };
  await expect(startRun(folderHome, request, {})).rejects.toThrow(message);
  expect(readdirSync(home)).toEqual([]);
});

test('a run whose model is refused removes the folder that it made, and no other', async () => {
  const home = scratchFolder();
  const platform = { openModel: () => Promise.reject(new Error('No such model')) };
  const configure = () => toyConfig({ env: { name: 'assistant' } });
  for (const run of [join(home, 'run'), home])
    await expect(startRun(folderHome, { run, configure }, { platform })).rejects.toThrow('No such');
  expect(readdirSync(home)).toEqual([]);
});

test('a branch is refused what a new run is, and is not tied to its parent’s teacher', async () => {
  vi.stubGlobal('navigator', {});
  onTestFinished(() => vi.unstubAllGlobals());
  const manager = new RunManager();
  async function storeOf(id) {
    const port = await manager.lend(id);
    onTestFinished(() => port.close());
    return wrap<RunStore>(port);
  }
  const id = await manager.create({ preset: 'search', settings: {}, data: [] });
  const [parent, trained] = [await storeOf(id), memoryStore()];
  await runToy({ ...small, steps: 0 }, { store: trained });
  await parent.commit(await trained.checkpoint(0), [], []);
  await parent.setHeader({ ...(await parent.header()), teacherSha256: 'ab' });

  const huge = { tasksPerStep: '4096', groupSize: '1024' };
  await expect(manager.branch(id, 0, huge, 'Huge')).rejects.toThrow('the limit is 16,384');
  await expect(manager.branch(id, 0, { method: 'distill' }, 'Untaught')).rejects.toThrow('There is no teacher');
  const branch = await storeOf(await manager.branch(id, 0, { method: 'distill', 'teacher.model': 'a/b' }, 'Taught'));
  expect((await branch.header()).teacherSha256).toBeUndefined();
});

test('a time-out while the tasks load is bad input, with a remedy', async () => {
  await expect(runToy({ rollout: { timeoutSeconds: 0.05 } }, withParts({ tasks: never }))).rejects.toMatchObject({
    name: 'InputError',
    message: expect.stringMatching(/rollout\.timeoutSeconds\) while loading its tasks\. Raise/),
  });
});

test.each(['tasks', 'grade'])('a stop does not wait for a function %s that never returns', async (part) => {
  const stopping = new AbortController();
  const hang = () => {
    stopping.abort();
    return never();
  };
  const run = runToy(
    { ...small, rollout: { timeoutSeconds: 9999 } },
    withParts({ [part]: hang }, { signal: stopping.signal }),
  );
  await expect(run).rejects.toMatchObject({ name: 'AbortError' });
});

const twenty = () => Array.from({ length: 20 }, (_, n) => ({ n, door: 'a', secret: 'c' }));
/** Before its start event, a run opens a few tasks to learn the agent's job. Those are not played. */
const forgetting = (seen) => ({ onEvent: ({ event }) => event === 'start' && seen.clear() });
const runAway = () => {
  throw new Error('instruction budget exceeded');
};

test.each([8, 2])(
  'a run of %i tasks a step gives up once five have run away, and waits for no other',
  async (tasksPerStep) => {
    const seen = new Set();
    // Where a step has more than five tasks, all episodes but the first five hang.
    const prompt = ({ id }) => (tasksPerStep > 5 && (seen.has(id) || seen.add(id).size > 5) ? never() : runAway());
    await expect(
      runToy({ ...small, tasksPerStep, steps: 9 }, withParts({ tasks: twenty, prompt }, forgetting(seen))),
    ).rejects.toMatchObject({
      name: 'InputError',
      message: expect.stringMatching(/each of its first 5 tasks.*instruction budget/),
    });
  },
);

test('a run goes on if only some of its tasks run away', async () => {
  const prompt = ({ task }) => (task.n < 4 ? runAway() : 'a');
  const events = await runToy({ ...small, tasksPerStep: 20 }, withParts({ tasks: twenty, prompt }));
  expect(ofKind(events, 'step')[0].metrics).toMatchObject({ faults: 16, episodes: 64 });
});

test('a run that has graded episodes resumes, even if its next five tasks all run away', async () => {
  const [store, settings] = [memoryStore(), { ...small, tasksPerStep: 5 }];
  const seen = new Set();
  // The tasks that are new in the second step run away.
  const prompt = ({ id }) => ([...seen.add(id)].slice(5, 10).includes(id) ? runAway() : 'a');
  const options = withParts({ tasks: twenty, prompt }, { store });
  await runToy(settings, { ...options, ...forgetting(seen) });
  const events = await runToy({ ...settings, steps: 3 }, options);
  expect(ofKind(events, 'step').map(({ metrics }) => metrics.faults)).toEqual([20, 0]);
});

test('such a run is scored too, even if the first five tasks of the split run away', async () => {
  const [store, events] = [memoryStore(), []];
  await runToy(small, withParts({ tasks: twenty }, { store }));
  const { platform } = withParts({ tasks: twenty, prompt: ({ task }) => (task.n < 5 ? runAway() : 'a') });
  const job = {
    config: (await store.header()).config,
    dataset: { questions: [], passages: [] },
    platform: { ...platform, cores: 1, openModel: async () => toySource() },
    signal: new AbortController().signal,
    emit: (event) => events.push(event),
  };
  await expect(runEvaluation(job, 'train')).rejects.toThrow('each of its first 5 tasks');
  await runEvaluation(job, 'train', { store, step: 'last' });
  expect(ofKind(events, 'eval')).toMatchObject([{ tasks: 15, metrics: { faults: 5 } }]);
});

test('a resumed run that has never graded an episode still gives up', async () => {
  const [settings, options] = [
    { ...small, tasksPerStep: 3 },
    withParts({ tasks: twenty, prompt: runAway }, { store: memoryStore() }),
  ];
  await runToy(settings, options);
  await expect(runToy({ ...settings, steps: 9 }, options)).rejects.toThrow('each of its first 5 tasks');
});

test('a resume cannot stop at a step that the run has passed', async () => {
  const store = memoryStore();
  await runToy({ ...small, steps: 2 }, { store });
  await expect(runToy({ ...small, steps: 1 }, { store })).rejects.toThrow('at step 2, so it cannot stop at step 1');
  expect((await store.header()).config.steps).toBe(2);
});
