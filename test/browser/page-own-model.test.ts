/**
 * A gated hub model and the cache of models, on the page as it is shipped.
 * @module-tag slow
 */
import { readFileSync } from 'node:fs';
import { unzipSync } from 'fflate';
import { expect, test } from 'vitest';
import { dataFile, QUICK, questions, TINY, tinyModel } from './page/inputs';
import { Visitors } from './page/visitors';

const TOKEN = 'hf_aTokenForThisTest';
const visitors = new Visitors();

test('a token opens a gated model and is kept nowhere, and the model can be deleted from the cache', async () => {
  const { hub, site } = visitors;
  const settings = new URLSearchParams(Object.entries(QUICK).map(([path, value]) => [path, String(value)]));
  const user = await visitors.visit(`${site.isolated}#/train?v=1&job=search-qa&steps=1&${settings}`);
  const { page } = user;
  const gate = () => hub.inject('config.json', { status: 401, headers: { 'X-Error-Code': 'GatedRepo' } });

  gate();
  await user.start({ model: TINY, data: dataFile('boxes.jsonl', questions()) });
  await user.alert.getByText('give a Hugging Face token').waitFor();
  expect(hub.requests.splice(0).filter(({ authorization }) => authorization)).toEqual([]);

  await user.field('Hugging Face token').fill(TOKEN);
  await user.press('Train');
  await user.reach(1);
  expect(await user.rested()).toBe('Finished at step 1');
  const sent = new Set(hub.requests.map(({ origin, authorization }) => `${origin} ${authorization}`));
  expect(sent).toEqual(new Set([`hub Bearer ${TOKEN}`, 'cdn undefined']));

  const link = decodeURIComponent(page.url());
  await user.go('Runs');
  const [download] = await Promise.all([
    page.waitForEvent('download'),
    page.getByRole('button', { name: /^Save / }).click(),
  ]);
  const packed = Object.values(unzipSync(readFileSync(await download.path()))).map((bytes) => Buffer.from(bytes));
  const stored = JSON.stringify(await page.context().storageState({ indexedDB: true }));
  for (const place of [link, packed.join(), stored]) {
    expect(place).toContain(TINY);
    expect(place).not.toContain(TOKEN);
  }
  expect(await page.evaluate(() => JSON.stringify([{ ...sessionStorage }, history.state]))).not.toContain(TOKEN);

  await user.go('Train');
  await page.reload();
  await user.rested();
  await user.press('Reset');
  expect(await user.field('Hugging Face token').inputValue()).toBe('');
  await user.unfold('Models kept in this browser');
  const kept = await page.getByRole('list', { name: 'Kept models' }).innerText();
  const served = Object.values(tinyModel()).reduce((sum, file) => sum + Buffer.byteLength(file), 0);
  // The cache also has the lists of files.
  expect(Math.abs(Number(/(\d+) kB/.exec(kept)?.[1]) - served / 1000)).toBeLessThan(3);
  page.once('dialog', (dialog) => dialog.accept());
  await user.press(`Delete ${TINY}`);
  await user.form.getByText('None is kept.').waitFor();

  // The run needs its model again, and so the token.
  await user.go('Runs');
  await user.savedRuns.getByRole('button', { name: /^Open / }).click();
  await user.run.waitFor();
  gate();
  await user.press('One step');
  await user.alert.getByText('give a Hugging Face token').waitFor();
  await user.field('Hugging Face token').fill(TOKEN);
  hub.requests.length = 0;
  await user.press('One step');
  await user.run.getByRole('heading', { name: /^Step 2/ }).waitFor();
  expect(hub.requests).toContainEqual({ origin: 'hub', file: 'model.safetensors', authorization: `Bearer ${TOKEN}` });
});
