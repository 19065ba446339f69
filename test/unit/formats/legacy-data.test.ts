/** A run goes on with the files that it was started on, although they now read differently. */
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { loadData } from '../../../src/data/load';
import { buildEnvironment } from '../../../src/envs';
import { checkUnchanged } from '../../../src/experiment/node/experiment-folder';
import { exportChats } from '../../../src/export/export-chats';
import { service } from '../../../src/library/service';
import { datasetFor } from '../../../src/platform/node/files';
import { folderHome } from '../../../src/platform/node/run-home';
import { resolveConfig } from '../../../src/settings/resolve';
import { datasetSha256 } from '../../../src/settings/resume';
import { bundledSource } from '../../../src/store/bundled';
import { memoryStore } from '../../../src/store/memory-store';
import { folderStore } from '../../../src/store/node/folder-store';
import { heldDataset } from '../../../src/ui/workers/held-dataset';
import { inProcessWorker } from '../../support/toy-run';
import { file } from '../data/files';
import { LEGACY_FILES } from './legacy-rows';

const home = mkdtempSync(join(tmpdir(), 'rehearse-legacy-'));
afterAll(() => rmSync(home, { recursive: true }));

const warmStart = { source: 'chats', demonstrations: 1, epochs: 1 };
const zeros = new Float32Array(2);
const learner = { weights: zeros, firstMoments: zeros, secondMoments: zeros, updates: 0 };
const hashOf = (dataset) => dataset.then(datasetSha256, ({ message }) => message);

test.each(Object.entries(LEGACY_FILES))('%s keeps its reading in a trained run only', async (name, given) => {
  const { content, sha256 } = given;
  writeFileSync(join(home, name), content);
  const config = resolveConfig([{ model: 'm', data: [join(home, name)], env: { name: 'assistant' }, warmStart }]);
  const store = memoryStore();
  await store.setHeader({ config, dataSha256: sha256 });
  const usual = await hashOf(datasetFor(config));
  expect(usual).not.toBe(sha256);
  expect(await hashOf(datasetFor(config, store))).toBe(usual);

  await store.commit({ step: 0, learner, loop: {} }, [], []);
  expect(await hashOf(datasetFor(config, store))).toBe(sha256);
  const { converted } = await loadData([file(content, name)], { convert: true, legacy: true });
  expect(await hashOf(heldDataset(converted, store))).toBe(sha256);

  await store.setHeader({ config, dataSha256: 'of other data' });
  expect(await hashOf(datasetFor(config, store))).toBe(usual);
});

test('such a run resumes, evaluates and exports, and still refuses changed data', { tags: 'slow' }, async () => {
  const [run, path] = [join(home, 'run'), join(home, 'data.jsonl')];
  const platform = {
    cores: 1,
    spawnSimulator: () => inProcessWorker(buildEnvironment),
    openModel: async (name) => bundledSource(name, async (path) => new Uint8Array(await readFile(`public/${path}`))),
  };
  const api = service({ ...folderHome, platform }, () => {});
  const small = { backend: 'simd', tasksPerStep: 1, groupSize: 2, eval: { every: 0, test: false, testTasks: 1 } };
  const turns = ['user', 'assistant'].map((role) => ({ role, content: 'Hello.' }));
  writeFileSync(path, JSON.stringify({ messages: turns }));
  await api.train({ run, data: [path], preset: 'assistant', settings: { ...small, warmStart, steps: 0 } });
  const store = folderStore(run);
  const { content, sha256 } = LEGACY_FILES['chats.jsonl'];
  const { config } = await store.header();
  await store.setHeader({ config, dataSha256: sha256 });
  writeFileSync(path, content);

  const resume = (steps) => api.train({ run, resume: true, settings: { steps } });
  const exported = async () =>
    exportChats({ config, store, platform, sink: async () => {} }, await datasetFor(config, store), 'train');
  const inExperiment = async () => {
    const dataSha256 = datasetSha256(await datasetFor(config));
    return checkUnchanged(
      home,
      { variant: 'a', folder: 'run', config: { ...config, steps: 2 }, dataSha256 },
      new Map(),
    );
  };
  expect(await resume(1)).toMatchObject({ step: 1 });
  expect(await api.evaluate({ run })).toMatchObject({ step: 1, tasks: 1 });
  const { passed, failed } = await exported();
  expect(passed + failed).toBe(2);
  await inExperiment();

  writeFileSync(path, content.replace('Done.', 'Fed.'));
  for (const use of [() => resume(2), exported, inExperiment])
    await expect(use()).rejects.toThrow('The data is not what');
});
