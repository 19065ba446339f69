/** The job on a user's database, on the page as it is shipped. */
import { copyFileSync, mkdirSync, readFileSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Locator } from 'playwright-core';
import { expect, test } from 'vitest';
import { CHECKOUT } from '../support/server';
import { scratchFolder } from '../unit/store/folders';
import { expectAccessible } from './page/checks';
import type { PageDriver } from './page/driver';
import { dataFile, QUICK, TINY } from './page/inputs';
import { Visitors } from './page/visitors';

const visitors = new Visitors();
const fixture = (name: string) => join(CHECKOUT, 'test/fixtures/sql', name);
const SHOP = { ...dataFile('shop.sqlite', ''), buffer: readFileSync(fixture('shop.sqlite')) };
const SHOP_SPLITS = '8 usable questions: 4 in train, 2 in dev and 2 in test.';
const CUSTOMERS = [
  ['id', 'name', 'town'],
  ['1', "O'Neil", 'Cork'],
  ['2', 'Zoë', 'Gent'],
  ['3', 'Ravi', 'Cork'],
  ['4', '<b>Mo</b> | Co', 'NULL'],
];

const link = (settings: object = {}) =>
  `${visitors.site.isolated}#/train?${new URLSearchParams({ v: '1', job: 'sql', ...settings })}`;
const shows = (user: PageDriver, text: string | RegExp) => user.page.getByText(text, { exact: true }).waitFor();
const add = (user: PageDriver, files) => user.page.getByLabel('pick data files').setInputFiles(files);

async function firstTable(within: Locator) {
  const table = within.getByRole('table', { name: 'The query’s rows' }).first();
  await table.waitFor();
  return (await table.getByRole('row').allInnerTexts()).map((row) => row.split('\t'));
}

test('the preview has the tables, the splits and what is left out, and bad databases are refused', {
  tags: 'slow',
}, async () => {
  const user = await visitors.visit();
  await user.fill({ job: 'search-qa' });
  await user.fill({ job: 'sql' });
  expect(await user.field('Model').inputValue()).toBe('ibm-granite/granite-4.0-350m');

  await add(user, SHOP);
  await shows(user, 'Now add a file of questions, with a gold query each.');
  await add(user, fixture('questions.jsonl'));
  await shows(user, SHOP_SPLITS);
  const preview = user.page.getByRole('region', { name: 'Preview' });
  await user.unfold('2 of 10 questions cannot be graded, and are left out.');
  expect(await preview.locator('.choice').allInnerTexts()).toEqual(['customer', 'product', 'order']);
  expect(await preview.getByRole('listitem').allInnerTexts()).toEqual([
    '"Who lives in Oslo?": its gold query returns no rows',
    '"Which suppliers are there?": its gold query fails: no such table: supplier',
  ]);
  await expectAccessible(user);

  await user.field('customer').check();
  await shows(user, '4 usable questions: 2 in train, 1 in dev and 1 in test.');
  expect(user.page.url()).toContain('env.tables=customer');
  await user.field('customer').uncheck();

  await add(user, { ...SHOP, buffer: Buffer.from(SHOP.buffer).fill(0xff, 1024, 1536) });
  await user.alert.getByText(/^shop\.sqlite: the database is damaged/).waitFor();
  await add(user, { ...SHOP, buffer: Buffer.alloc(4096, 0xa5) });
  await user.alert.getByText(/^shop\.sqlite: this is not a SQLite database, or it is encrypted/).waitFor();
  const folder = join(scratchFolder(), 'set');
  mkdirSync(join(folder, 'shop'), { recursive: true });
  const database = join(folder, 'shop/shop.sqlite');
  writeFileSync(database, SHOP.buffer);
  truncateSync(database, 512 * 2 ** 20 + 1);
  await add(user, database);
  await user.alert.getByText(/^shop\.sqlite: the database is larger than 512 MiB, .* in a browser/).waitFor();

  for (const name of ['shop.sqlite', 'questions.jsonl']) await user.press(`Remove ${name}`);
  writeFileSync(database, SHOP.buffer);
  writeFileSync(join(folder, 'README.md'), 'About the shop.');
  copyFileSync(fixture('questions.jsonl'), join(folder, 'questions.jsonl'));
  await user.page.getByLabel('Pick a folder').setInputFiles(folder);
  await shows(user, SHOP_SPLITS);
  expect(await user.form.innerText()).toMatch(/set\/shop\/shop\.sqlite.*left out.*README\.md/s);

  await user.start({ job: 'sql', model: TINY, settings: { 'rollout.maxTokens': 600 } });
  await user.alert.getByText(/the schema is too large for the context.*env\.tables=/).waitFor();
});

test('a run shows rows as tables, and survives a reload, a second tab and a run file', { tags: 'slow' }, async () => {
  // Every question has one gold query, which the tiny model learns by heart in its warm start.
  const rows = Array.from({ length: 12 }, (_, i) => `Kunden ${i};SELECT*FROM customer;${i < 10 ? 'train' : 'dev'}`);
  const user = await visitors.visit(
    link({
      ...QUICK,
      model: TINY,
      steps: 1,
      tuning: 'full',
      'engine.arithmetic': 'f32',
      'env.tables': 'customer',
      'env.results': 5,
      'env.passageWords': '',
      'rollout.temperature': 0.1,
      'rollout.maxTurnTokens': 40,
      'rollout.maxReplyTokens': 128,
      'rollout.maxTokens': 1200,
      'warmStart.demonstrations': 10,
      'warmStart.epochs': 14,
    }),
  );
  const { page } = user;
  await add(user, [SHOP, dataFile('fragen.csv', ['Frage;Abfrage;Teil', ...rows].join('\n'))]);
  await user.field('Question column').selectOption('Frage');
  await user.alert.getByText(/has no gold query/).waitFor();
  await user.field('Gold query column').selectOption('Abfrage');
  await shows(user, '1 database and 12 questions');
  await user.field('Split column').selectOption('Teil');
  await shows(user, '12 usable questions: 10 in train, 2 in dev and 0 in test.');
  await user.press('Train');
  expect(await user.rested()).toBe('Finished at step 1');

  await page.reload();
  await user.rested();
  await user.go('Inspect');
  expect(await firstTable(page.getByRole('article', { name: 'Episode 1' }))).toEqual(CUSTOMERS);
  await expectAccessible(user);
  await user.button('Fork at turn 1').first().click();
  await user.press('Replay the episode up to the fork');
  expect(await user.field('Your query').inputValue()).toBe('SELECT*FROM customer');

  await user.press('Leave this fork, and choose a task');
  await page.getByRole('complementary', { name: 'Help' }).getByText('CREATE TABLE customer').waitFor();
  const episode = page.getByRole('region', { name: 'The episode' });
  const run = async (query: string) => {
    await user.field('Your query').fill(query);
    await user.press('Run the query');
  };
  await run('DELETE FROM customer');
  await episode.getByText(/the database is read-only/).waitFor();
  await run('SELECT id, name, town\nFROM "customer"');
  expect(await firstTable(episode)).toEqual(CUSTOMERS);
  await expectAccessible(user);
  await user.press('Finish and grade');
  await episode.getByText('✓ Passed').waitFor();

  await user.go('Runs');
  const [saved] = await Promise.all([page.waitForEvent('download'), page.getByLabel(/^Save /).click()]);
  const secondTab = await visitors.drive(await page.context().newPage(), visitors.site.isolated);
  const stranger = await visitors.visit(`${visitors.site.isolated}#/runs`);
  await stranger.page.getByLabel('Open a run file').setInputFiles(await saved.path());
  await stranger.savedRuns.getByRole('button', { name: /^Open / }).click();
  for (const each of [secondTab, stranger]) {
    await each.press('One step');
    await each.reach(2);
    await each.rested();
    expect(await each.transcript('Step 2: training')).toContain('<b>Mo</b> | Co');
  }
});

test('GeoQuery is fetched on a click, and SQLite only when there is a database', async () => {
  const user = await visitors.visit(link(), { serviceWorkers: 'allow' });
  const { page } = user;
  await page.waitForFunction(() => navigator.serviceWorker.controller !== null);
  const keptSqlite = () =>
    page.evaluate(async () => {
      const requests = await (await caches.open((await caches.keys())[0])).keys();
      return requests.filter(({ url }) => /sqlite3-.*\.wasm$/.test(url)).length;
    });
  const source = 'https://raw.githubusercontent.com/jkkummerfeld/text2sql-data';
  const folder = `${source}/5050bad2309a93636ea4788d3660c9202bf11e0e/data/`;
  const sentences = [{ text: 'who lives in town0', variables: { town0: 'Cork' }, 'question-split': 'train' }];
  const files = new Map<string, Buffer | string>([[`${folder}geography-db.added-in-2020.sqlite`, SHOP.buffer]]);
  const asked: string[] = [];
  await page.context().route(
    ({ hostname }) => hostname !== '127.0.0.1',
    (route) => {
      const body = files.get(route.request().url());
      asked.push(route.request().url());
      return route.fulfill({ status: body ? 200 : 404, body, headers: { 'access-control-allow-origin': '*' } });
    },
  );
  await page.reload();
  await user.form.getByText(/downloads .*geography\.json from .*raw\.githubusercontent\.com/).waitFor();
  expect(asked).toEqual([]);

  await user.press('Fetch GeoQuery');
  await user.alert.getByText(/geography\.json: the server answered 404/).waitFor();
  expect(await user.form.getByRole('button', { name: /^Remove/ }).count()).toBe(0);
  expect(await keptSqlite()).toBe(0);

  const entry = { sql: ['SELECT name FROM customer WHERE town = "town0"'], sentences };
  files.set(`${folder}geography.json`, JSON.stringify([entry]));
  await user.press('Fetch GeoQuery');
  await shows(user, '1 usable question: 1 in train, 0 in dev and 0 in test.');
  expect(new Set(asked)).toEqual(new Set(files.keys()));
  expect(await keptSqlite()).toBe(1);
});

test('the recorded run on GeoQuery is shown with no download', async () => {
  const { test: scores, examples } = JSON.parse(readFileSync('results/geoquery-run.json', 'utf8'));
  const user = await visitors.visit(`${visitors.site.isolated}favicon.svg`);
  const requests: string[] = [];
  user.page.context().on('request', (request) => requests.push(request.url()));
  await user.page.goto(link());
  const section = user.page.getByRole('region', { name: 'What this job learnt on GeoQuery' });
  const [before, after] = [scores.before, scores.after].map((share) => Math.round(100 * share));
  await section.getByText(`${before}% before and ${after}% after`).waitFor();

  const { question, after: episode } = examples.findLast((each) => each.after.success);
  await section.getByLabel('Example').selectOption({ label: question });
  const rows = await firstTable(section.getByRole('article', { name: 'After' }));
  expect(episode.messages.map(({ content }) => content).join()).toContain(rows.flat().join('\n'));
  expect(requests.filter((url) => !url.startsWith(visitors.site.isolated) || url.includes('sqlite3'))).toEqual([]);
  await expectAccessible(user);
});
