/** The page as it is shipped: the production build, in a browser with no WebGPU adapter. */
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Browser, Page } from 'playwright-core';
import { afterAll, afterEach, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { launchChromium } from '../support/browser';
import { type MockHub, startMockHub } from '../support/mock-hub';
import { scratchFolder } from '../unit/store/folders';
import { PageDriver } from './page/driver';
import { dataFile, hubModels, LEARNING, PADDED, QUICK, questions, TINY, tinyModel, UNSUPPORTED } from './page/inputs';
import { buildSite, type Site } from './page/site';

const DATA = dataFile('boxes.jsonl', questions());
const SHORT = { model: TINY, data: DATA, steps: 1, settings: QUICK };
const ENDLESS = { ...SHORT, steps: 100_000 };
const WEIGHTS = 'Weights SHA-256';

let hub: MockHub;
let site: Site;
let browser: Browser;
const uncaught: string[] = [];

async function drive(page: Page, address: string) {
  page.on('pageerror', (error) => uncaught.push(error.message));
  await page.goto(address);
  return new PageDriver(page);
}

/** With empty storage. */
async function newVisitor(address = site.isolated) {
  const context = await browser.newContext();
  context.setDefaultTimeout(180_000);
  return drive(await context.newPage(), address);
}

/** The same, for one test. */
async function visit(address?: string) {
  const user = await newVisitor(address);
  onTestFinished(() => user.page.context().close());
  return user;
}

function modelFolder(name: string, files: ReturnType<typeof tinyModel>) {
  const folder = join(scratchFolder(), name);
  mkdirSync(folder);
  for (const [file, content] of Object.entries(files)) writeFileSync(join(folder, file), content);
  return folder;
}

beforeAll(async () => {
  hub = await startMockHub(hubModels());
  site = await buildSite(hub.endpoint);
  browser = await launchChromium(false);
});
afterEach(() => {
  hub.clearFaults();
  expect(uncaught.splice(0)).toEqual([]);
});
afterAll(async () => {
  await browser?.close();
  await Promise.all([site?.close(), hub?.close()]);
});

describe('a run that learns', () => {
  const STEPS = 12;
  const RUN = { model: TINY, data: DATA, steps: STEPS, settings: `${LEARNING}\nengine.threads=2` };
  const workers: string[] = [];
  let unbroken: PageDriver;
  let weights: string;
  let evaluations: string[][];

  beforeAll(async () => {
    unbroken = await newVisitor();
    unbroken.page.on('worker', (worker) => workers.push(worker.url()));
    await unbroken.start(RUN);
    expect(await unbroken.rested()).toBe(`Finished at step ${STEPS}`);
    [weights, evaluations] = [await unbroken.fact(WEIGHTS), await unbroken.evaluations()];
  });
  afterAll(() => unbroken?.page.context().close());

  test('trains on simd when there is no adapter, and says so', async () => {
    expect(await unbroken.form.getByRole('status').innerText()).toBe('60 questions and 60 passages');
    expect(await unbroken.fact('Backend')).toMatch(/^simd: .* on 2 threads \(no WebGPU adapter was found\)/);
    expect(workers.filter((url) => url.includes('simd-worker'))).toHaveLength(1);
    expect(weights).toMatch(/^[0-9a-f]{64}$/);
    expect(Number(await unbroken.fact('Sampler–learner gap'))).toBeLessThan(0.005);
  });

  test('shows the curve and any transcript, also after a reload', async () => {
    const shown = async () => ({
      status: await unbroken.rested(),
      backend: await unbroken.fact('Backend'),
      curve: await unbroken.curveShows(),
      evaluations: await unbroken.evaluations(),
      training: await unbroken.transcript('Step 2: training'),
      heldOut: await unbroken.transcript('Step 0: evaluation on test'),
    });
    const live = await shown();
    expect(live.curve).toEqual({ reward: true, dev: true, test: true });
    expect(evaluations.map(([step, split]) => `${step} ${split}`).join()).toBe(
      '0 dev,0 test,4 dev,8 dev,12 dev,12 test',
    );
    expect(evaluations[0][3]).toMatch(/^\d+% to \d+%$/);
    expect(live.heldOut).toMatch(/User\s+box \d+\s+Model\s+<search>.*<\/search>\s+Tool.*exact match Answered/s);
    expect(live.training).not.toBe(live.heldOut);
    await unbroken.page.reload();
    expect(await shown()).toEqual(live);
  });

  test('fits a phone', async () => {
    await unbroken.page.setViewportSize({ width: 360, height: 700 });
    for (const name of ['What can be set', 'All metrics']) await unbroken.page.getByText(name).click();
    expect(await unbroken.page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
  });

  test('goes on by itself after a reload in mid-run, to the same weights', async () => {
    const user = await visit();
    await user.start(RUN);
    await user.reach(1);
    await user.page.reload();
    expect(await user.rested()).toBe(`Finished at step ${STEPS}`);
    const resumedFrom = Number(/\d+/.exec(await user.fact('Resumed')));
    expect(resumedFrom).toBeGreaterThanOrEqual(1);
    expect(resumedFrom).toBeLessThan(STEPS);
    expect(await user.fact(WEIGHTS)).toBe(weights);
    expect(await user.evaluations()).toEqual(evaluations);
  });

  test('gives the same weights on one thread without cross-origin isolation, resumed to more steps', async () => {
    const user = await visit(site.plain);
    await user.start({ ...RUN, steps: 4 });
    await user.rested();
    expect(await user.fact('Backend')).toMatch(/on 1 thread .*cross-origin isolated/);
    expect(await user.fact(WEIGHTS), 'RL must move the weights, or equal ones prove little').not.toBe(weights);
    await user.field('Up to step').fill(String(STEPS));
    await user.press('Resume');
    expect(await user.rested()).toBe(`Finished at step ${STEPS}`);
    expect(await user.fact(WEIGHTS)).toBe(weights);
  });
});

test('the demo trains at one press, and asks nothing of any other site', async () => {
  const user = await visit();
  const requests: string[] = [];
  user.page.context().on('request', (request) => requests.push(request.url()));
  expect(await user.form.innerText()).toMatch(/knows no English beyond this world/);
  await user.press('Train');
  await user.reach(1);
  await user.press('Stop');
  await user.rested();
  expect(await user.fact('Model')).toBe('bundled:assistant-v1');
  expect(await user.transcript('Step 1: training')).toMatch(/Model\s+.*apis\./s);
  expect(requests).toContain(`${site.isolated}models/assistant-v1/model.safetensors`);
  expect(requests.filter((url) => !url.startsWith(site.isolated))).toEqual([]);
});

describe('interruptions', () => {
  test('a stopped run waits for Resume', async () => {
    const user = await visit();
    await user.start(ENDLESS);
    await user.reach(3);
    expect(await user.run.getByRole('note').innerText()).toMatch(/Nothing has been learnt for 3 steps/);
    await user.press('Stop');
    const stopped = await user.rested();
    const [, step] = /^Stopped at step (\d+) of 100000$/.exec(stopped) ?? [];
    await user.page.reload();
    expect(await user.rested()).toBe(stopped);
    await user.field('Up to step').fill(String(Number(step) + 1));
    await user.page.getByRole('button', { name: 'Resume' }).dblclick();
    expect(await user.rested()).toBe(`Finished at step ${Number(step) + 1}`);
  });

  test('a stalled download shows its progress, is left to its own tab, and can be stopped and reloaded', async () => {
    hub.inject('model.safetensors', { stall: 900_000 }, 2);
    const user = await visit();
    const loading = user.run.getByText(/Loading model.safetensors \d+ kB of 1.1 MB/);
    await user.start({ ...SHORT, model: PADDED });
    await loading.waitFor();

    const otherTab = await drive(await user.page.context().newPage(), site.isolated);
    expect(await otherTab.refusal()).toMatch(/^Another tab is training this run/);
    await otherTab.page.close();

    await user.page.reload();
    await loading.waitFor();
    await user.press('Stop');
    expect(await user.rested()).toBe('Stopped at step 0 of 1');
    await user.press('Resume');
    expect(await user.rested()).toBe('Finished at step 1');
  });

  test('the death of the trainer is shown, and the run can go on', async () => {
    const user = await visit();
    const trainer = () => user.page.waitForEvent('worker', (worker) => worker.url().includes('trainer-worker'));
    const [first] = await Promise.all([trainer(), user.start(ENDLESS)]);
    await user.reach(1);
    await first.evaluate('void setTimeout(() => self.close())');
    expect(await user.refusal()).toMatch(/^The trainer worker died: it ended/);

    const step = Number(/\d+/.exec(await user.status.innerText()));
    const [second] = await Promise.all([trainer(), user.press('Resume')]);
    await user.reach(step + 2);
    await second.evaluate("void setTimeout(() => { throw new Error('a test') })");
    expect(await user.refusal()).toMatch(/^The trainer worker died: .*a test/);
    uncaught.length = 0;
  });

  test('without storage it warns, and trains and resumes in memory', async () => {
    const user = await visit(`${site.isolated}favicon.svg`);
    await user.page.evaluate(
      () => new Promise((done) => (indexedDB.open('rehearse', 1000).onsuccess = () => done(undefined))),
    );
    await user.page.goto(site.isolated);
    expect(await user.page.getByRole('note').innerText()).toMatch(/in memory only.*newer version/);
    await user.start(SHORT);
    await user.rested();
    await user.field('Up to step').fill('2');
    await user.press('Resume');
    expect(await user.rested()).toBe('Finished at step 2');
    expect(await user.fact('Resumed')).toBe('from step 1');
    expect(await user.transcript('Step 1: training')).toContain('exact match');
  });
});

describe('input', () => {
  test('a start that fails says why, keeps the form and leaves no run', async () => {
    const user = await visit();
    await user.fill({ job: 'search-qa' });
    expect(await user.field('Model').inputValue()).toBe('HuggingFaceTB/SmolLM2-135M-Instruct');
    const refused = async (form: Parameters<PageDriver['start']>[0], message: RegExp) => {
      await user.start(form);
      expect(await user.refusal()).toMatch(message);
      expect([await user.savedRuns.count(), await user.run.count()]).toEqual([0, 0]);
    };
    await refused({ model: TINY, steps: 1 }, /No data was given/);
    await refused({ data: DATA, settings: '# mine\nlora.rnk=4' }, /line 2: .*"lora.rnk". Did you mean "lora.rank"/);
    await refused({ settings: 'groupSize=0' }, /"groupSize" cannot be 0/);
    await refused({ settings: QUICK, backend: 'webgpu' }, /no WebGPU adapter here. Choose simd or auto/);
    await refused({ backend: 'simd', model: UNSUPPORTED }, /"mamba" is not supported. Choose a Llama/);
    await refused({ folder: modelFolder('odd', tinyModel({ model_type: 'mamba' })) }, /odd: .*"mamba" is not/);
    await refused({ model: 'acme/absent' }, /no model acme\/absent/);

    await user.fill({ model: TINY, data: dataFile(DATA.name, questions().slice(0, -20)) });
    expect(await user.form.getByRole('alert').filter({ hasText: DATA.name }).innerText()).toMatch(/line 60.*cut off/);
    await refused({}, /line 60.*cut off/);

    await user.fill({ data: DATA });
    await user.field('Seed').press('Enter');
    expect(await user.rested()).toBe('Finished at step 1');
    expect(await user.fact('Backend')).toMatch(/^simd: .*chosen in the settings/);
    expect(await user.savedRuns.count()).toBe(1);
  });

  test('markup in a dropped file shows as text', async () => {
    const markup = '<img src=x><b>box</b>';
    const user = await visit();
    const dataTransfer = await user.page.evaluateHandle(
      ([name, text]) => {
        const dropped = new DataTransfer();
        dropped.items.add(new File([text], name));
        return dropped;
      },
      [`${markup}.jsonl`, questions((box) => `${markup} ${box}`)],
    );
    await user.page.getByText('pick data files').dispatchEvent('drop', { dataTransfer });
    await user.start({ ...SHORT, data: undefined, settings: `${QUICK}\nrollout.maxTurnTokens=48` });
    await user.rested();
    expect(await user.transcript('Step 1: training')).toContain(markup);
    expect(await user.fact('Data')).toBe(`${markup}.jsonl`);
    expect(await user.page.locator('img, b').count()).toBe(0);
  });

  test('a picked folder trains like the hub’s copy and outlasts a reload; saved runs open and delete', async () => {
    const user = await visit();
    await user.start({ ...SHORT, model: undefined, folder: modelFolder('my-model', tinyModel()), steps: 0 });
    await user.rested();
    const weights = await user.fact(WEIGHTS);
    await user.start({ model: TINY });
    await user.rested();
    expect([await user.fact('Model'), await user.fact(WEIGHTS)]).toEqual([TINY, weights]);

    await user.page.reload();
    await user.page.getByRole('button', { name: 'Open my-model' }).click();
    await user.run.getByRole('heading', { name: 'my-model' }).waitFor();
    await user.field('Up to step').fill('1');
    await user.press('Resume');
    expect(await user.rested()).toBe('Finished at step 1');

    user.page.once('dialog', (dialog) => dialog.accept());
    await user.page.getByRole('button', { name: 'Delete my-model' }).click();
    await user.run.waitFor({ state: 'detached' });
    await user.page.reload();
    await user.rested();
    expect(await user.savedRuns.locator('strong').allInnerTexts()).toEqual(['tiny']);
  });
});

test('the page’s own script has no engine, tokenizer, data reader or schema', () => {
  const assets = join(site.folder, 'assets');
  const scripts = readdirSync(assets).filter((name) => name.endsWith('.js'));
  for (const sign of ['registerBackend', 'ByteLevel', 'a Parquet file', 'unrecognized_keys']) {
    const holders = scripts.filter((name) => readFileSync(join(assets, name), 'utf8').includes(sign));
    expect(holders, sign).not.toEqual([]);
    expect(readFileSync(join(site.folder, 'index.html'), 'utf8')).not.toMatch(new RegExp(holders.join('|')));
  }
});
