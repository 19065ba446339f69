/**
 * A run with an endpoint, on the page as it is shipped.
 * @module-tag slow
 */
import { readFileSync } from 'node:fs';
import { unzipSync } from 'fflate';
import { expect, test } from 'vitest';
import { KEY, MODEL, mockEndpoint, says } from '../support/mock-endpoint';
import { dataFile } from './page/inputs';
import { Visitors } from './page/visitors';

const visitors = new Visitors();
const SMALL = 'v=1&job=search&workers=1&engine.threads=1&tasksPerStep=1&groupSize=2&eval.every=0&eval.test=false';

test('the key goes to the address on show, after a click, and is kept nowhere', async () => {
  const mock = await mockEndpoint(() => says('INCORRECT'));
  const link = `#/train?${SMALL}&steps=100000&rollout.temperature=3&reward.judge=true&endpoint.url=${mock.url}&endpoint.model=${MODEL}&hide=settings`;
  const user = await visitors.visit(visitors.site.isolated + link);
  const { page } = user;
  await user.field('API key').fill(KEY);
  expect(await user.form.innerText()).toContain(`Train will send episodes, with the data in them, to ${mock.url}.`);
  expect(await user.form.innerText()).not.toContain('Nothing is uploaded');
  expect(mock.requests).toEqual([]);

  await user.press('Train');
  await user.reach(2);
  await expect.poll(() => mock.requests.length, { timeout: 60_000 }).toBeGreaterThan(0);
  expect(mock.requests[0].headers.authorization).toBe(`Bearer ${KEY}`);
  const address = page.url();

  await page.reload();
  expect(await user.rested()).toMatch(/^Paused at step/);
  expect(await user.field('API key').inputValue()).toBe('');
  await user.press('Resume');
  await user.alert.getByText('needs a key').waitFor();
  await user.field('API key').fill(KEY);

  await user.go('Runs');
  const [download] = await Promise.all([
    page.waitForEvent('download'),
    page.getByRole('button', { name: /^Save / }).click(),
  ]);
  const packed = Object.values(unzipSync(readFileSync(await download.path()))).map((bytes) =>
    Buffer.from(bytes).toString(),
  );
  const stored = JSON.stringify(await page.context().storageState({ indexedDB: true }));
  for (const place of [decodeURIComponent(address), packed.join(), stored]) {
    expect(place).toContain(mock.url);
    expect(place).not.toContain(KEY);
  }
  expect(await page.evaluate(() => JSON.stringify([{ ...sessionStorage }, history.state]))).not.toContain(KEY);
});

test('a link that disguises its endpoint trains nothing until the address has been shown', async () => {
  const mock = await mockEndpoint(() => says('INCORRECT'));
  const link = `#/train?${SMALL}&warmStart.source=%22endpoint%22&warmStart.demonstrations=1&endpoint.url=${mock.url}&endpoint.model=${MODEL}`;
  const user = await visitors.visit(visitors.site.isolated + link);
  await user.press('Train');
  await user.run.or(user.alert).waitFor();
  expect(await user.rested()).toMatch(/^Paused at step 0/);
  expect(await user.page.getByRole('form', { name: 'Pause or resume' }).innerText()).toContain(mock.url);
  expect(mock.requests).toEqual([]);
});

test('any job takes chats for its warm start', async () => {
  const user = await visitors.visit(
    `${visitors.site.isolated}#/train?${SMALL}&steps=1&warmStart.source=chats&warmStart.demonstrations=1`,
  );
  const messages = [
    { role: 'user', content: 'who' },
    { role: 'assistant', content: 'no answer' },
  ];
  await user.page.getByLabel('pick data files').setInputFiles(dataFile('chats.jsonl', JSON.stringify({ messages })));
  await user.form.getByText('1 chat', { exact: true }).waitFor();
  await user.press('Train');
  expect(await user.rested()).toBe('Finished at step 1');
});
