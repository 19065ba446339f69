import { createHash } from 'node:crypto';
import { cpSync, mkdtempSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { AgentModel } from '../../../src/agent/model';
import { checkUnchanged } from '../../../src/experiment/node/experiment-folder';
import { exportModel } from '../../../src/export/export-model';
import { runEvaluation } from '../../../src/run/jobs';
import { memoryStore } from '../../../src/store/memory-store';
import { withHashes } from '../../../src/store/model-hashes';
import { folderSource } from '../../../src/store/node/folder-source';
import { folderStore } from '../../../src/store/node/folder-store';
import { memorySource } from '../../support/random-model';
import { toySource } from '../../support/toy';
import { inProcessWorker, runToy } from '../../support/toy-run';

const platform = { cores: 1, spawnSimulator: () => inProcessWorker(), openModel: async (name) => folderSource(name) };
const SMALL = { backend: 'simd', tasksPerStep: 1, groupSize: 2, eval: { every: 0, test: false, testTasks: 1 } };

async function trained() {
  const root = mkdtempSync(join(tmpdir(), 'rehearse-model-'));
  onTestFinished(() => rmSync(root, { recursive: true }));
  const model = mkdtempSync(join(root, 'model-'));
  const toy = toySource();
  for (const file of ['config.json', 'tokenizer.json', 'tokenizer_config.json', 'model.safetensors']) {
    const content = await toy.text(file);
    if (content) writeFileSync(join(model, file), content);
  }
  const store = memoryStore();
  const train = (settings) => runToy({ ...SMALL, model, ...settings }, { store, platform });
  await train({ steps: 0 });
  return { root, model, store, train };
}

function changeAWeight(model) {
  const bytes = readFileSync(join(model, 'model.safetensors'));
  bytes[bytes.length - 4] ^= 1;
  writeFileSync(join(model, 'model.safetensors'), bytes);
}

test('a run refuses to resume, evaluate, export or answer once a weight of its model has changed', async () => {
  const { model, store, train } = await trained();
  const header = await store.header();
  changeAWeight(model);
  const refusal = `${model} is not the model that this run was trained on: model.safetensors differs.`;
  const { config } = header;
  const job = { config, dataset: { questions: [], passages: [] }, platform, signal: new AbortController().signal };
  await expect(train({ steps: 1 })).rejects.toThrow(refusal);
  await expect(runEvaluation(job, 'test', { store, step: 'last' })).rejects.toThrow(refusal);
  await expect(exportModel({ config, store, platform }, 'merged', 'last')).rejects.toThrow(refusal);
  await expect(AgentModel.load(job, { run: { store, step: 0 } })).rejects.toThrow(refusal);
  expect(await store.header()).toEqual(header);
});

test('a model folder may move and gain other files, but may not gain a template', async () => {
  const { root, model, store, train } = await trained();
  const [moved, other] = [join(root, 'moved'), join(root, 'other')];
  renameSync(model, moved);
  cpSync(moved, other, { recursive: true });
  writeFileSync(join(moved, 'README.md'), 'Notes');
  writeFileSync(join(other, 'chat_template.jinja'), '{{ messages }}');
  await expect(train({ steps: 1, model: other })).rejects.toThrow('chat_template.jinja differs');
  await train({ steps: 1, model: moved });
  expect((await store.header()).config.model).toBe(moved);
});

test('a run that was stored without hashes resumes, and has them from then on', async () => {
  const { store, train } = await trained();
  const { modelHashes, ...older } = await store.header();
  await store.setHeader(older);
  await train({ steps: 1 });
  expect(Object.keys(modelHashes)).toContain('model.safetensors');
  expect((await store.header()).modelHashes).toEqual(modelHashes);
});

test('each shard is hashed in blocks of 4 MiB, however its bytes arrive', async () => {
  const sha256 = (data) => createHash('sha256').update(data).digest('hex');
  const [long, short] = [new Uint8Array(2 ** 22 + 5).fill(3, 77), Uint8Array.of(1)];
  const index = JSON.stringify({ weight_map: { x: 'b.safetensors', y: 'a.safetensors' } });
  const files = { 'model.safetensors.index.json': index, 'a.safetensors': long, 'b.safetensors': short };
  expect(await withHashes(memorySource(files)).hashes()).toEqual({
    'a.safetensors': sha256(sha256(long.subarray(0, 2 ** 22)) + sha256(long.subarray(2 ** 22))),
    'b.safetensors': sha256(sha256(short)),
  });
});

test('a student refuses to resume under a teacher whose weights have changed', async () => {
  const { root, model } = await trained();
  const teacher = join(root, 'teacher');
  cpSync(model, teacher, { recursive: true });
  const options = { store: memoryStore(), platform };
  const train = (steps) => runToy({ ...SMALL, model, method: 'distill', teacher: { model: teacher }, steps }, options);
  await train(0);
  await train(1);
  changeAWeight(teacher);
  await expect(train(2)).rejects.toThrow(`The teacher ${teacher} has other weights`);
});

test('an experiment refuses to go on with a run whose model has changed', async () => {
  const { root, model } = await trained();
  await runToy({ ...SMALL, model, steps: 0 }, { store: folderStore(join(root, 'run')), platform });
  const run = { ...(await folderStore(join(root, 'run')).header()), variant: 'a', folder: 'run' };
  await checkUnchanged(root, run, new Map());
  changeAWeight(model);
  await expect(checkUnchanged(root, run, new Map())).rejects.toThrow('model.safetensors differs');
});
