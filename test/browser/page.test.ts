/**
 * A user's own model and data, on the page as it is shipped.
 * @module-tag slow
 */
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { scratchFolder } from '../unit/store/folders';
import type { PageDriver } from './page/driver';
import { dataFile, LEARNING, PADDED, QUICK, questions, TINY, tinyModel, UNSUPPORTED } from './page/inputs';
import { Visitors } from './page/visitors';

const DATA = dataFile('boxes.jsonl', questions());
const SHORT = { model: TINY, data: DATA, steps: 1, settings: QUICK };
const ENDLESS = { ...SHORT, steps: 100_000 };
const WEIGHTS = 'Weights SHA-256';

const visitors = new Visitors();
const visit = (address?: string) => visitors.visit(address);

function modelFolder(name: string, files: ReturnType<typeof tinyModel>) {
  const folder = join(scratchFolder(), name);
  mkdirSync(folder);
  for (const [file, content] of Object.entries(files)) writeFileSync(join(folder, file), content);
  return folder;
}

describe('a run that learns', () => {
  const STEPS = 12;
  const RUN = { model: TINY, data: DATA, steps: STEPS, settings: { ...LEARNING, 'engine.threads': 2 } };
  const workers: string[] = [];
  let unbroken: PageDriver;
  let weights: string;
  let evaluations: string[][];

  beforeAll(async () => {
    unbroken = await visitors.newcomer();
    unbroken.page.on('worker', (worker) => workers.push(worker.url()));
    await unbroken.fill(RUN);
    await unbroken.form.getByText('60 questions and 60 passages').waitFor();
    await unbroken.press('Train');
    expect(await unbroken.rested()).toBe(`Finished at step ${STEPS}`);
    [weights, evaluations] = [await unbroken.fact(WEIGHTS), await unbroken.evaluations()];
  });
  afterAll(() => unbroken?.page.context().close());

  test('trains on simd when there is no adapter, and says so', async () => {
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
    expect(live.curve).toEqual(['Held-out success (dev)', 'Final exam (test)', 'Training reward']);
    expect(evaluations.map(([step, split]) => `${step} ${split}`).join()).toBe(
      '0 dev,0 test,4 dev,8 dev,12 dev,12 test',
    );
    expect(evaluations[0][3]).toMatch(/^\d+% to \d+%$/);
    expect(live.heldOut).toMatch(/box \d+.*AGENT.*<search>.*<\/search>\s+TOOL.*exact match: Answered/s);
    expect(live.training).not.toBe(live.heldOut);
    await unbroken.page.reload();
    expect(await shown()).toEqual(live);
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
    const user = await visit(visitors.site.plain);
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

describe('interruptions', () => {
  test('a paused run waits for Resume', async () => {
    const user = await visit();
    await user.start(ENDLESS);
    await user.reach(3);
    expect(await user.run.getByRole('note').first().innerText()).toMatch(/Nothing has been learnt for 3 steps/);
    await user.press('Pause');
    const stopped = await user.rested();
    const [, step] = /^Paused at step (\d+) of 100000$/.exec(stopped) ?? [];
    await user.page.reload();
    expect(await user.rested()).toBe(stopped);
    await user.field('Up to step').fill(String(Number(step) + 1));
    await user.page.getByRole('button', { name: 'Resume' }).dblclick();
    expect(await user.rested()).toBe(`Finished at step ${Number(step) + 1}`);
  });

  test('a stalled download shows its progress, is left to its own tab, and can be paused and reloaded', async () => {
    visitors.hub.inject('model.safetensors', { stall: 900_000 }, 2);
    const user = await visit();
    const loading = user.run.getByText(/Loading model.safetensors \d+ kB of 1.1 MB/);
    await user.start({ ...SHORT, model: PADDED });
    await loading.waitFor();

    const otherTab = await visitors.drive(await user.page.context().newPage(), visitors.site.isolated);
    expect(await otherTab.refusal()).toMatch(/^Another tab is training this run/);
    expect(await otherTab.status.innerText()).toBe('Training in another tab, at step 0 of 1');
    await otherTab.page.close();

    await user.page.reload();
    await loading.waitFor();
    await user.press('Pause');
    expect(await user.rested()).toBe('Paused at step 0 of 1');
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
    visitors.uncaught.length = 0;
  });

  test('without storage it warns, and trains and resumes in memory', async () => {
    const user = await visit(`${visitors.site.isolated}favicon.svg`);
    await user.page.evaluate(
      () => new Promise((done) => (indexedDB.open('rehearse', 1000).onsuccess = () => done(undefined))),
    );
    await user.page.goto(visitors.site.isolated);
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
    expect(await user.field('Model').locator('option').allInnerTexts()).toContain('granite-4.0-350m, about 705 MB');
    const refused = async (form: Parameters<PageDriver['start']>[0], message: RegExp) => {
      await user.start(form);
      expect(await user.refusal()).toMatch(message);
      expect(await user.run.count()).toBe(0);
    };
    await refused({ model: TINY, steps: 1 }, /No data was given/);
    await refused({ data: DATA, settings: { groupSize: 'many' } }, /"groupSize" cannot be "many"/);
    await refused({ settings: { groupSize: 0 } }, /"groupSize" cannot be 0/);
    await refused({ settings: QUICK, backend: 'webgpu' }, /no WebGPU adapter here. Choose simd or auto/);
    await refused({ backend: 'simd', model: UNSUPPORTED }, /"mamba" is not supported. Choose a Llama/);
    await refused({ folder: modelFolder('odd', tinyModel({ model_type: 'mamba' })) }, /odd: .*"mamba" is not/);
    await refused({ model: 'acme/absent' }, /no model acme\/absent/);

    await user.fill({ model: TINY, data: dataFile(DATA.name, questions().slice(0, -20)) });
    expect(await user.form.getByRole('alert').filter({ hasText: DATA.name }).innerText()).toMatch(/line 60.*cut off/);
    await refused({}, /line 60.*cut off/);

    await user.fill({ data: DATA });
    await user.unfold('Settings');
    await user.field('seed').press('Enter');
    expect(await user.rested()).toBe('Finished at step 1');
    expect(await user.fact('Backend')).toMatch(/^simd: .*chosen in the settings/);
    await user.go('Runs');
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
    await user.fill({ job: 'search-qa' });
    await user.page.getByText('pick data files').dispatchEvent('drop', { dataTransfer });
    await user.start({ ...SHORT, data: undefined, settings: { ...QUICK, 'rollout.maxTurnTokens': 48 } });
    await user.rested();
    expect(await user.fact('Data')).toBe(`${markup}.jsonl`);
    await user.go('Inspect');
    expect(await user.page.locator('.task').innerText()).toContain(markup);
    expect(await user.page.locator('img, b').count()).toBe(0);
    await user.page.getByLabel('Who wrote each token').check();
    expect(await user.page.locator('.tokens').first().innerText()).toContain(markup);
    await user.go('Try it');
    await user.field('Your turn').fill(markup);
    await user.press('Send');
    expect(await user.page.locator('.turns p').first().innerText()).toBe(markup);
    expect(await user.page.locator('img, b').count()).toBe(0);
  });

  test('a picked folder trains like the hub’s copy and outlasts a reload; saved runs open and delete', async () => {
    const user = await visit();
    await user.start({ ...SHORT, model: undefined, folder: modelFolder('my-model', tinyModel()), steps: 0 });
    await user.rested();
    const weights = await user.fact(WEIGHTS);
    await user.press('Reset');
    await user.start({ model: TINY });
    await user.rested();
    expect([await user.fact('Model'), await user.fact(WEIGHTS)]).toEqual([TINY, weights]);

    await user.page.reload();
    await user.go('Runs');
    await user.page.getByRole('button', { name: 'Open my-model' }).click();
    await user.run.getByRole('heading', { name: 'my-model' }).waitFor();
    await user.field('Up to step').fill('1');
    await user.press('Resume');
    expect(await user.rested()).toBe('Finished at step 1');

    await user.go('Runs');
    user.page.once('dialog', (dialog) => dialog.accept());
    await user.page.getByRole('button', { name: 'Delete my-model' }).click();
    await user.savedRuns.nth(1).waitFor({ state: 'detached' });
    await user.page.reload();
    await user.savedRuns.waitFor();
    expect(await user.savedRuns.locator('strong').allInnerTexts()).toEqual(['tiny, seed 1']);
  });
});
