/**
 * One small step of the `sql` preset with the real Granite, in the built page on `webgpu`. `SQL_MODEL_FOLDER` names a copy
 * of the model to use in place of a download.
 */
import { createWriteStream, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { expect, onTestFinished, test } from 'vitest';
import { PRESETS } from '../../src/settings/presets';
import { PageDriver } from '../browser/page/driver';
import { dataFile } from '../browser/page/inputs';
import { buildSite } from '../browser/page/site';
import { launchWithProfile } from '../support/browser';
import { platform } from '../support/program';
import { scratchFolder } from '../unit/store/folders';

/** A GPU in software does a few GFLOP/s. */
const PATIENCE_MS = 90 * 60_000;
const FILES = [
  'config.json',
  'generation_config.json',
  'tokenizer.json',
  'tokenizer_config.json',
  'chat_template.jinja',
  'model.safetensors',
];
const QUESTION = { question: 'Who lives in Cork?', query: "SELECT name FROM customer WHERE town = 'Cork'" };

/** Two rollouts may well earn the same. Without a baseline, and with an offset, they make an update all the same. */
const SMALL = {
  backend: 'webgpu',
  steps: '1',
  workers: '1',
  tasksPerStep: '1',
  groupSize: '2',
  minibatches: '1',
  method: 'reinforce',
  'reward.offset': '1',
  'env.tables': 'customer',
  'rollout.maxTurns': '1',
  'rollout.maxTurnTokens': '48',
  'rollout.maxTokens': '1024',
  'rollout.timeoutSeconds': String(PATIENCE_MS / 1000),
  'eval.every': '0',
  'eval.test': 'false',
};

async function downloaded(): Promise<string> {
  const { revision } = JSON.parse(readFileSync('test/fixtures/hub/granite.json', 'utf8'));
  const [source, folder] = [await platform.openModel(PRESETS.sql.model, revision), scratchFolder()];
  for (const name of FILES) {
    const file = await source.stream(name);
    if (!file) throw new Error(`${source.name} has no ${name}`);
    await pipeline(file.chunks, createWriteStream(join(folder, name)));
  }
  return folder;
}

test('a step of the sql preset runs on webgpu and makes an update', { timeout: PATIENCE_MS }, async ({ annotate }) => {
  const folder = process.env.SQL_MODEL_FOLDER ?? (await downloaded());
  const site = await buildSite();
  onTestFinished(() => site.close());
  const context = await launchWithProfile(scratchFolder(), true);
  onTestFinished(() => context.close());
  context.setDefaultTimeout(PATIENCE_MS);
  const user = new PageDriver(await context.newPage());
  await user.page.goto(`${site.isolated}#/train?${new URLSearchParams({ v: '1', job: 'sql', ...SMALL })}`);
  const data = [
    { ...dataFile('shop.sqlite', ''), buffer: readFileSync('test/fixtures/sql/shop.sqlite') },
    dataFile('questions.jsonl', JSON.stringify({ ...QUESTION, split: 'train' })),
  ];
  await user.start({ job: 'sql', folder, data });
  expect(await user.rested()).toBe('Finished at step 1');

  const [backend, gap, norm] = await Promise.all(
    ['Backend', 'Sampler–learner gap', 'grad_norm'].map((name) => user.fact(name)),
  );
  const transcript = await user.transcript('Step 1: training');
  await annotate(`${backend} Gap between sampler and learner: ${gap}. Gradient norm: ${norm}.\n${transcript}`);
  expect(backend).toMatch(/^webgpu: /);
  expect(Number(gap)).toBeLessThan(0.02);
  expect(Number(norm)).toBeGreaterThan(0);
  expect(transcript).toContain('The gold query gives 2 rows of 1 column');
});
