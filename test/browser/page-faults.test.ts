/**
 * What can happen to a tab in a night of training.
 * @module-tag slow
 */
import type { Page, Worker } from 'playwright-core';
import { beforeAll, expect, test } from 'vitest';
import { hashOf } from '../../src/ui/state/link';
import { KILLS, moments, SMALL_RUN, STEPS } from '../support/kills';
import type { PageDriver } from './page/driver';
import { plainBrowser } from './page/plain-browser';
import { Visitors } from './page/visitors';

const WEIGHTS = 'Weights SHA-256';
const FINISHED = `Finished at step ${STEPS}`;
/** About those of three steps. */
const WRITES = 30;

const visitors = new Visitors();
const run = (workers = 1, steps = STEPS) => ({ steps, settings: { ...SMALL_RUN, workers } });
const trainerOf = (page: Page) => page.waitForEvent('worker', (worker) => worker.url().includes('trainer-worker'));
const stepOn = async (user: PageDriver) => Number(/step (\d+)/.exec(await user.status.innerText())?.[1]);
let unbroken: { weights: string; evaluations: string[][]; ms: number };

async function expectAsUnbroken(user: PageDriver) {
  expect(await user.rested()).toBe(FINISHED);
  expect([await user.fact(WEIGHTS), await user.evaluations()]).toEqual([unbroken.weights, unbroken.evaluations]);
}

beforeAll(async () => {
  const user = await visitors.newcomer();
  await Promise.all([trainerOf(user.page), user.start(run())]);
  const began = Date.now();
  await user.rested();
  unbroken = { ms: Date.now() - began, weights: await user.fact(WEIGHTS), evaluations: await user.evaluations() };
  await user.page.context().close();
});

/** Holds the trainer still for ever inside one of its transactions, and then resolves. */
async function stallInWrite(page: Page, trainer: Worker, count: number) {
  const stalled = page.waitForEvent('console', (message) => message.text() === 'stalled');
  stalled.catch(() => {});
  await trainer.evaluate(`for (const name of ['put', 'add', 'delete']) {
    globalThis.left = ${count};
    const write = IDBObjectStore.prototype[name];
    IDBObjectStore.prototype[name] = function (...args) {
      const request = write.apply(this, args);
      if (left-- === 0) for (console.log('stalled'); ; );
      return request;
    };
  }`);
  await stalled;
}

async function crash(page: Page) {
  const devtools = await page.context().newCDPSession(page);
  await Promise.all([page.waitForEvent('crash'), void devtools.send('Page.crash').catch(() => {})]);
  await page.close();
}

test(`killed ${KILLS} times, with four workers, a run loses no finished step and ends as an unbroken one with one`, {
  timeout: (5 + KILLS) * 60_000,
}, async () => {
  for (const left = moments('tab'); left.length > 0; ) {
    let user = await visitors.visit();
    const context = user.page.context();
    let [trainer] = await Promise.all([trainerOf(user.page), user.start(run(4))]);
    while (left.length > 0) {
      const { page } = user;
      const { inWrite, share } = left[0];
      const moment = inWrite
        ? stallInWrite(page, trainer, Math.floor(share * WRITES))
        : page.waitForTimeout(share * unbroken.ms);
      const finished = user.status.getByText(FINISHED).waitFor();
      for (const wait of [moment, finished]) wait.catch(() => {});
      if (await Promise.race([moment, finished.then(() => true)])) break;
      const shown = Number(/^Step (\d+)/m.exec((await page.locator('h2').allInnerTexts()).join('\n'))?.[1] ?? 0);
      await crash(page);
      left.shift();
      // With no mark of training, the page opens the run and waits.
      const next = await context.newPage();
      await next.addInitScript(
        `for (const key of Object.keys(localStorage)) if (key.includes('/training/')) localStorage.removeItem(key)`,
      );
      user = await visitors.drive(next, visitors.site.isolated);
      if ((await user.rested()) === FINISHED) break;
      expect(await stepOn(user)).toBeGreaterThanOrEqual(shown);
      [trainer] = await Promise.all([trainerOf(next), user.press('Resume')]);
    }
    await expectAsUnbroken(user);
    await context.close();
  }
});

test('a full quota pauses the run and offers it as a file; with room, and past a damaged checkpoint, it goes on', async () => {
  const user = await visitors.visit();
  const { page } = user;
  const devtools = await page.context().newCDPSession(page);
  const origin = new URL(page.url()).origin;
  await devtools.send('Storage.overrideQuotaForOrigin', { origin, quotaSize: 2_500_000 });
  await user.start(run());
  expect(await user.refusal()).toMatch(/no space left. What was saved before is intact/);
  const step = await stepOn(user);
  expect(step).toBeGreaterThan(0);
  const [file] = await Promise.all([page.waitForEvent('download'), user.press('Save this run as a file')]);

  const other = await visitors.visit();
  await other.go('Runs');
  await other.field('Open a run file').setInputFiles(await file.path());
  await other.savedRuns.getByText(`Step ${step} of ${STEPS}`).waitFor();

  await devtools.send('Storage.overrideQuotaForOrigin', { origin });
  await page.evaluate(`new Promise((resolve) => {
    indexedDB.open('rehearse').onsuccess = ({ target }) => {
      const tx = target.result.transaction(['runs', 'chunks'], 'readwrite');
      tx.objectStore('runs').getAllKeys().onsuccess = (keys) =>
        tx.objectStore('chunks').put(new Uint8Array(9), [keys.target.result[0], 'checkpoint', ${step}, 0]);
      tx.oncomplete = () => resolve();
    };
  })`);
  await Promise.all([trainerOf(page), user.press('Resume')]);
  await expectAsUnbroken(user);
  await user.run.getByText(`The checkpoint of step ${step} was damaged`).waitFor();
  await page.reload();
  await expectAsUnbroken(user);
});

test('the screen is kept awake while it trains, again after being hidden, and no longer', async () => {
  const user = await visitors.visit();
  const { page } = user;
  await page.evaluate(`{
    globalThis.held = 0;
    navigator.wakeLock.request = async () => (held++, { release: async () => held-- });
  }`);
  await user.start(run(1, 10_000));
  await user.reach(1);
  expect(await page.evaluate('held')).toBe(1);
  await page.evaluate("document.dispatchEvent(new Event('visibilitychange'))");
  expect(await page.evaluate('held')).toBe(2);
  await user.press('Pause');
  await user.rested();
  expect(await page.evaluate('held')).toBe(0);
});

test('no inline script runs on the page, and no text becomes code in a worker', async () => {
  const user = await visitors.visit(visitors.site.plain);
  await user.page.evaluate(
    "document.head.append(Object.assign(document.createElement('script'), { text: 'ran = 1' }))",
  );
  expect(await user.page.evaluate('typeof ran')).toBe('undefined');
  await expect.poll(() => visitors.uncaught.splice(0).join()).toMatch(/script-src/);

  const { page } = await visitors.visit();
  await page.getByRole('form').waitFor();
  const outcome = await page.workers()[0].evaluate(`new Promise((resolve) => setTimeout(() => {
    try { resolve(new Function('return 1')()); } catch (error) { resolve(error.name); }
  }))`);
  expect(outcome).toBe('EvalError');
});

test('training goes on in a hidden tab', async () => {
  const openTab = await plainBrowser();
  const settings = Object.entries({ ...SMALL_RUN, steps: STEPS }).map(([path, value]) => [path, String(value)]);
  const plan = { preset: 'assistant', settings: Object.fromEntries(settings) };
  const read = await openTab(visitors.site.isolated + hashOf({ view: 'train', item: '', hide: [], plan }));
  const patience = { timeout: 180_000, interval: 500 };
  await expect.poll(() => read("document.querySelector('form [type=submit]')?.textContent"), patience).toBe('Train');
  await openTab('about:blank');
  await expect.poll(() => read('document.hidden'), patience).toBe(true);
  await read("document.querySelector('form [type=submit]').click()");
  await expect.poll(() => read("document.querySelector('.status output')?.textContent"), patience).toBe(FINISHED);
  expect(await read('document.body.textContent')).toContain(unbroken.weights);
  expect(await read('document.hidden')).toBe(true);
});
