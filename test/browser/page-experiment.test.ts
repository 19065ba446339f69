/** An experiment's results, opened on the page as it is shipped. */
import { expect, test } from 'vitest';
import { ODD_NAME, sampleResults } from '../unit/experiment/samples';
import { Visitors } from './page/visitors';

const visitors = new Visitors();

test('results open as a chart and a table, and a newer file is refused without closing them', async () => {
  const { page } = await visitors.visit(undefined, { viewport: { width: 390, height: 800 } });
  const open = (results: object) =>
    page.getByLabel('Open an experiment').setInputFiles({
      name: 'results.json',
      mimeType: 'application/json',
      buffer: Buffer.from(JSON.stringify(results)),
    });
  await page.getByRole('link', { name: 'Runs' }).click();
  await open(sampleResults());
  const shown = page.getByRole('region', { name: 'A sample' });
  expect(await shown.getByRole('heading', { level: 3 }).textContent()).toBe('One <i>against</i> another');
  expect(await shown.locator('.legend li').allTextContents()).toEqual(
    ['base 60%', `${ODD_NAME} 80%`].map((value) => `${value} at step 2, on 300 episodes, 0 left out`),
  );
  const row = shown.getByRole('row').filter({ hasText: ODD_NAME }).first();
  expect(await row.getByRole('cell').nth(-2).textContent()).toBe('+0.200 [−0.048, +0.448]');
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(390);

  const claim = {
    title: 'It <i>wins</i>',
    higher: ODD_NAME,
    lower: 'base',
    metric: 'test:success',
    gain: false,
    margin: -0.1,
  };
  await open(sampleResults({ claims: [claim] }));
  const judged = shown.getByRole('row').filter({ hasText: claim.title });
  expect(await judged.getByRole('cell').first().textContent()).toBe('held');

  const combinations = ['base', ODD_NAME].map((name, kl) => ({ name, values: { kl } }));
  await open(sampleResults({ grids: [{ variant: 'tuned', seeds: [1, 2, 3], combinations }] }));
  await shown.getByText(`The best on dev is ${ODD_NAME}.`).waitFor();
  expect(await shown.getByRole('rowheader', { name: `1. ${ODD_NAME}` }).count()).toBe(2);
  await page.setViewportSize({ width: 1300, height: 800 });
  await open(sampleResults({ seeds: [...Array(30).keys()] }));
  await shown.getByRole('columnheader', { name: '28 / 29' }).waitFor();
  await shown.getByRole('table').evaluate((table) => table.style.setProperty('min-width', '2000px'));
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(1300);

  await open({ ...sampleResults(), version: 2 });
  expect(await page.getByRole('alert').textContent()).toContain('written by a newer Rehearse');
  expect(await shown.count()).toBe(1);
  await shown.getByRole('button', { name: 'Close' }).click();
  await shown.waitFor({ state: 'detached' });
});
