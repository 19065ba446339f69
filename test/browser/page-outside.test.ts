/**
 * An environment on another server, on the page as it is shipped.
 * @module-tag slow
 */
import { expect, test } from 'vitest';
import { mockOpenEnv } from '../support/mock-servers';
import { Visitors } from './page/visitors';

const visitors = new Visitors();
const SMALL =
  'v=1&job=search&workers=1&engine.threads=1&tasksPerStep=1&groupSize=2&eval.every=0&eval.test=false&env.name=openenv';

test('a link’s server is contacted only after a click beside its address', async () => {
  const { url, requests, heard } = await mockOpenEnv();
  const user = await visitors.visit(
    `${visitors.site.isolated}#/try?${SMALL}&steps=100000&env.url=${url}&hide=settings`,
  );
  const { page } = user;
  await page.getByRole('button', { name: 'Connect to the server' }).waitFor();
  await page.getByText(url).waitFor();
  await user.go('Train');
  expect(await user.form.innerText()).toContain(`Train will send episodes, with the data in them, to ${url}.`);
  expect(await user.form.innerText()).not.toContain('Nothing is uploaded');
  expect(requests).toEqual([]);

  await user.press('Train');
  await user.reach(2);
  expect(heard.filter((each) => 'message' in each).length).toBeGreaterThanOrEqual(4);

  await page.reload();
  expect(await user.rested()).toMatch(/^Paused at step/);
  expect(await page.getByRole('form', { name: 'Pause or resume' }).innerText()).toContain(url);
  const before = requests.length;
  await user.go('Try it');
  await page.getByText(`the server at ${url}`).waitFor();
  expect(requests).toHaveLength(before);
  await user.press('Connect to the server');
  await page.getByRole('option', { name: 'seed-10000000' }).waitFor({ state: 'attached' });
  expect(requests.length).toBeGreaterThan(before);
});

test('a link that disguises its server contacts nothing until the address has been shown', async () => {
  const { url, requests } = await mockOpenEnv();
  const disguised = encodeURIComponent(`"${url.replace('127', '\\u003127')}"`);
  const user = await visitors.visit(`${visitors.site.isolated}#/try?${SMALL}&env.url=${disguised}`);
  await user.alert.getByText(`The server at ${url} has not been agreed to`).waitFor();
  await user.go('Train');
  await user.press('Train');
  await user.run.waitFor();
  expect(await user.rested()).toMatch(/^Paused at step 0/);
  expect(await user.page.getByRole('form', { name: 'Pause or resume' }).innerText()).toContain(url);
  expect(requests).toEqual([]);
});
