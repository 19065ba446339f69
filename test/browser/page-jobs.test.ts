/**
 * Every job goes through the whole page as it is shipped: training, Inspect, Fork, Try it, Chat, a run file and an adapter.
 * @module-tag slow
 */
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gguf } from '@huggingface/gguf';
import { strFromU8, strToU8, unzipSync, zipSync } from 'fflate';
import type { Locator } from 'playwright-core';
import { expect, test } from 'vitest';
import { JOBS } from '../../src/settings/presets';
import { isBundledName } from '../../src/store/bundled';
import { programIn } from '../support/program';
import { CHECKOUT } from '../support/server';
import { filesIn, scratchFolder } from '../unit/store/folders';
import { expectAccessible } from './page/checks';
import type { PageDriver } from './page/driver';
import { dataFile, questions, TINY, tinyModel } from './page/inputs';
import { Visitors } from './page/visitors';

const visitors = new Visitors();

/** It has a tool, and goes on after any text, so that even a random model takes several turns. */
const ENVIRONMENT = `export default {
  tasks: Array.from({ length: 10 }, (_, n) => ({ n })),
  prompt: ({ task }) => 'Say ' + task.n,
  tools: { hint: { description: 'Help.', parameters: {}, run: () => 'Repeat it.' } },
  onText: (text) => 'That has ' + text.length + ' characters.',
  rewards: { right: ({ task, answer }) => answer === String(task.n) },
  solve: (task) => [String(task.n)],
};`;

const DATA = {
  passages: [dataFile('boxes.jsonl', questions())],
  databases: ['shop.sqlite', 'questions.jsonl'].map((name) => join(CHECKOUT, 'test/fixtures/sql', name)),
};
const SMALL = {
  steps: 1,
  workers: 1,
  'engine.threads': 1,
  tasksPerStep: 2,
  groupSize: 2,
  minibatches: 1,
  'eval.every': 1,
  'eval.devTasks': 1,
  'eval.test': false,
};
const ON_TINY = { 'rollout.maxTurnTokens': 8, 'rollout.maxTokens': 2000, 'warmStart.demonstrations': 0 };

function linkTo(job: string): string {
  const { model, warmStart, syntheticTasks } = JOBS[job].settings;
  const settings = {
    ...SMALL,
    ...(warmStart && { 'warmStart.demonstrations': 96 }),
    ...(syntheticTasks && { syntheticTasks: 24, trainTasks: 1 }),
    ...(!isBundledName(model) && { ...ON_TINY, model: TINY }),
  };
  return `${visitors.site.isolated}#/train?${new URLSearchParams({ v: '1', job, ...settings })}`;
}

function folderOf(name: string, files: Record<string, string | Uint8Array>): string {
  const folder = join(scratchFolder(), name);
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(join(folder, path, '..'), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
  return folder;
}

const asZip = (name: string, bytes: Uint8Array) => ({ name, mimeType: 'application/zip', buffer: Buffer.from(bytes) });
const runsView = () => visitors.visit(`${visitors.site.isolated}#/runs`);
const pickModel = (user: PageDriver, folder: string) => user.field('Pick the model’s folder').setInputFiles(folder);

async function giveModel(user: PageDriver): Promise<void> {
  await pickModel(user, folderOf('renamed', tinyModel()));
  await user.page.getByText('This browser now has the run’s model.').waitFor();
}

async function downloaded({ page }: PageDriver, button: Locator): Promise<Buffer> {
  const [download] = await Promise.all([page.waitForEvent('download'), button.click()]);
  return readFileSync(await download.path());
}

async function exportAdapter(user: PageDriver): Promise<Buffer> {
  await user.go('Runs');
  await user.page.getByRole('button', { name: /^Export / }).click();
  const zip = await downloaded(user, user.button('Download'));
  await user.press('Close');
  return zip;
}

/** The newest run of the Runs view, once there are `count`. */
async function openNewest(user: PageDriver, count: number): Promise<void> {
  await user.savedRuns.nth(count - 1).waitFor();
  await user.savedRuns
    .first()
    .getByRole('button', { name: /^Open / })
    .click();
  await user.run.waitFor();
}

async function makeTheRun(user: PageDriver): Promise<void> {
  await user.press('Make the run');
  await user.page.waitForFunction(() => !document.querySelector('dialog') || document.querySelector('[role=alert]'));
  expect(await user.alert.allInnerTexts()).toEqual([]);
}

async function resumeTo(user: PageDriver, step: number): Promise<void> {
  await user.field('Up to step').fill(String(step));
  await user.press('Resume');
  await user.page.locator('main:not([data-activity=idle])').waitFor();
  expect(await user.rested()).toBe(`Finished at step ${step}`);
}

async function letTheAgentFinish(user: PageDriver): Promise<void> {
  await user.press('Let the agent go on');
  await user.button('Let the agent try again').or(user.alert).waitFor();
  expect(await user.alert.allInnerTexts()).toEqual([]);
}

/** At the last turn of the last episode, which under SAGE is one that may begin with skills. */
async function forkAndTry(user: PageDriver, job: string, fromHub: boolean): Promise<void> {
  const { page } = user;
  const lines = (within: Locator) =>
    within.locator('details.changes:not(.grade *) li, .turns > li > p').allTextContents();
  await user.go('Inspect');
  await user.field('Step').selectOption({ label: 'Step 1: training' });
  await page.locator('.groups button').last().click();
  const recorded = page.getByRole('article', { name: 'Episode 2' });
  await recorded.waitFor();
  const [whole, lastTurn] = [await lines(recorded), await recorded.locator('.action > p').last().textContent()];
  await recorded.getByRole('button', { name: /^Fork/ }).last().click();
  if (JOBS[job].environment.origin === 'file') await user.press('Run the environment');
  if (fromHub) await user.press('Replay the episode up to the fork');
  const episode = page.getByRole('region', { name: 'The episode' });
  await episode.locator('.turns').or(user.alert).waitFor({ state: 'attached' });
  expect(await episode.locator('.notice').allInnerTexts()).toEqual([]);
  expect(await lines(episode)).toEqual(whole.slice(0, whole.lastIndexOf(lastTurn)));
  await letTheAgentFinish(user);

  await user.press('Leave this fork, and choose a task');
  await letTheAgentFinish(user);
}

async function askAnExample(user: PageDriver): Promise<void> {
  await user.go('Chat');
  await user.page.getByRole('list', { name: 'Things to ask' }).getByRole('button').first().click();
  await user.answered();
  for (const name of ['Untrained', 'Trained, step 1'])
    expect(await user.page.getByRole('article', { name, exact: true }).locator('.action').count()).toBeGreaterThan(0);
}

const ROWS = [...Object.keys(JOBS).map((job) => [job, 'usual model']), ['own', 'model folder']];

test.each(ROWS)(
  'the job %s on its %s is trained, forked, tried, asked, saved, opened, exported and imported',
  async (job, kind) => {
    const { environment, settings } = JOBS[job];
    const data = environment.data && DATA[environment.data.kind];
    const onFolder = kind === 'model folder';
    const user = await visitors.visit(linkTo(job));
    if (environment.origin === 'file') {
      await user.field('Or open a file').setInputFiles(dataFile('say.js', ENVIRONMENT));
      await user.page.getByText('Repeat it.').waitFor();
    }
    if (onFolder) await user.fill({ job, folder: folderOf('tiny', tinyModel()) });
    if (data) await user.fill({ job, data });
    await user.press('Train');
    await user.reach(1);
    await user.rested();
    await user.page.reload();
    expect(await user.rested()).toBe('Finished at step 1');
    const evaluated = await user.transcript('Step 1: evaluation on dev');
    await forkAndTry(user, job, !onFolder && !isBundledName(settings.model));
    await askAnExample(user);
    const adapter = await exportAdapter(user);
    const runFile = await downloaded(user, user.page.getByRole('button', { name: /^Save / }));

    const other = await runsView();
    await other.press('Import an adapter');
    await other.field('Adapter files').setInputFiles(asZip('mine.zip', adapter));
    await other.field('Job').waitFor();
    if (data) await other.page.getByLabel('pick data files').setInputFiles(data);
    await makeTheRun(other);
    await openNewest(other, 1);
    await resumeTo(other, 0);
    expect((await other.evaluations()).map(([step, split]) => `${step} ${split}`)).toEqual(['0 dev']);
    expect(await other.transcript('Step 0: evaluation on dev')).toBe(evaluated);

    await other.go('Runs');
    await other.field('Open a run file').setInputFiles(asZip('mine.rehearse.zip', runFile));
    await openNewest(other, 2);
    if (onFolder) {
      await other.field('Up to step').fill('2');
      await other.press('Resume');
      expect(await other.alert.innerText()).toContain('Pick its folder again');
      await giveModel(other);
      expect(await other.rested()).toMatch(/at step 1/);
    }
    await resumeTo(other, 2);
  },
);

test('a run on a model folder takes only a folder with the same content, whoever stored it', async () => {
  const [model, changed] = [folderOf('tiny', tinyModel()), folderOf('tiny', tinyModel({ rms_norm_eps: 0.1 }))];
  const home = folderOf('home', { 'say.js': ENVIRONMENT });
  const settings = Object.entries({ ...SMALL, ...ON_TINY }).map((pair) => `--set ${pair.join('=')}`);
  programIn(home).run(`train --env say.js --model ${model} --backend simd ${settings.join(' ')} --out run`);
  const files = Object.entries(filesIn(join(home, 'run'))).map(([path, text]) => [path, strToU8(text, true)]);

  async function refusedIn(runFile: Uint8Array, refusal: string) {
    const user = await runsView();
    await user.field('Open a run file').setInputFiles(asZip('run.zip', runFile));
    await openNewest(user, 1);
    await pickModel(user, changed);
    expect(await user.alert.innerText()).toContain(refusal);
    return user;
  }
  const user = await refusedIn(zipSync(Object.fromEntries(files)), 'config.json differs');
  await expectAccessible(user);
  await user.go('Try it');
  await giveModel(user);
  await user.press('Run the environment');
  await letTheAgentFinish(user);
  const secondTab = await visitors.drive(await user.page.context().newPage(), `${visitors.site.isolated}#/runs`);
  await openNewest(secondTab, 1);
  await resumeTo(secondTab, 2);

  await secondTab.go('Runs');
  const saved = unzipSync(await downloaded(secondTab, secondTab.page.getByRole('button', { name: /^Save / })));
  const record = JSON.parse(strFromU8(saved['run.json']));
  const withoutHashes = { ...record, header: { ...record.header, modelHashes: undefined } };
  const older = zipSync({ ...saved, 'run.json': strToU8(JSON.stringify(withoutHashes)) });
  const other = await refusedIn(older, 'tiny is not the model that this run was trained on');
  await other.go('Runs');
  await other.page.getByRole('button', { name: /^Export / }).click();
  await giveModel(other);
  expect(unzipSync(await downloaded(other, other.button('Download')))).toHaveProperty(['base/model.safetensors']);
});

test('a run on a model folder downloads as GGUF', async () => {
  const user = await visitors.visit(linkTo('own'));
  await user.field('Or open a file').setInputFiles(dataFile('say.js', ENVIRONMENT));
  await user.page.getByText('Repeat it.').waitFor();
  await user.fill({ job: 'own', folder: folderOf('tiny', tinyModel()) });
  await user.press('Train');
  await user.reach(1);
  await user.rested();
  await user.go('Runs');
  await user.page.getByRole('button', { name: /^Export/ }).click();
  const dialog = user.page.getByRole('dialog');
  await dialog.getByLabel('Format').selectOption('gguf');
  await dialog.getByLabel('Precision').selectOption('q8_0');
  await expectAccessible(user);
  const files = unzipSync(await downloaded(user, dialog.getByRole('button', { name: 'Download' })));
  const folder = folderOf('gguf', files);
  const { metadata } = await gguf(join(folder, 'model.gguf'), { allowLocalFile: true });
  expect(metadata).toMatchObject({ 'general.architecture': 'llama', 'general.file_type': 7 });
  expect(strFromU8(files.Modelfile)).toContain('<hint>{}</hint> Help.');
});

test('an import takes a folder, an environment file, mapped columns, a folder of documents and settings', async () => {
  const user = await visitors.visit(linkTo('own'));
  await user.field('Or open a file').setInputFiles(dataFile('say.js', ENVIRONMENT));
  await user.page.getByText('Repeat it.').waitFor();
  await user.press('Train');
  await user.reach(1);
  await user.rested();
  const { 'environment.ts': source, ...others } = unzipSync(await exportAdapter(user));
  expect(strFromU8(source)).toBe(ENVIRONMENT);
  const folder = folderOf('shared', others);

  await user.press('Import an adapter');
  await user.field('Or the adapter’s folder').setInputFiles(folder);
  await user.page.getByText('The adapter came without its environment.').waitFor();
  await user.press('Make the run');
  expect(await user.alert.innerText()).toContain('No environment was given. Pick its file.');
  await user.field('Environment file').setInputFiles(dataFile('say.js', ENVIRONMENT));
  await user.alert.waitFor({ state: 'detached' });
  await user.press('Make the run');
  await user.page.getByRole('dialog').waitFor({ state: 'detached' });

  await user.press('Import an adapter');
  await user.field('Or the adapter’s folder').setInputFiles(folder);
  const rows = Array.from({ length: 40 }, (_, box) => `what is in box ${box};rye`);
  await user.fill({ job: 'search-qa', data: dataFile('kisten.csv', ['Frage;Lösung', ...rows].join('\n')) });
  await user.field('Question column').selectOption('Frage');
  await user.alert.getByText(/has no answer/).waitFor();
  await user.field('Answers column').selectOption('Lösung');
  await user.field('Pick a folder').setInputFiles(folderOf('notes', { 'a.md': 'Rye.', 'more/b.txt': 'Oats.' }));
  await user.page.getByText('40 questions and 2 passages').waitFor();
  await user.fill({ settings: { 'eval.devTasks': 'two' } });
  await user.page.getByText('"eval.devTasks" cannot be "two"').waitFor();
  await user.fill({ settings: { 'eval.devTasks': 2, 'eval.test': false, 'rollout.maxTurnTokens': 8 } });
  await expectAccessible(user);
  await makeTheRun(user);
  await openNewest(user, 3);
  expect(await user.fact('Data')).toMatch(/^kisten\.csv, notes\//);
  await resumeTo(user, 0);
  await user.go('Inspect');
  await user.page.getByRole('heading', { name: /of 2 tasks passed/ }).waitFor();
});
