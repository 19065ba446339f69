/** What all APIs have in common: declarations, docs, validation, logins and paging. */
import { expect, test } from 'vitest';
import { APPS } from '../../../../src/envs/assistant/apps';
import { begin, named, play, taskOf, tasksOf, world } from './play';

const APIS = APPS.flatMap(({ apis }) => apis).filter(({ name }) => name !== 'login');
const reply = async (code: string, scenario = 'pay-friend') =>
  (await play(world(), taskOf(scenario), [code])).replies[0];

test('there are 97 APIs beside the logins, each with a name of its own', () => {
  expect(APIS).toHaveLength(97);
  expect(new Set(APIS.map(({ name }) => name)).size).toBe(APIS.length);
});

test("no synonym takes another parameter's name", () => {
  for (const { name, parameters } of APIS) {
    const names = Object.entries(parameters).flatMap(([declared, { synonyms }]) => synonyms ?? [declared]);
    expect(new Set(names).size, name).toBe(names.length);
  }
});

test('the docs list every app, and every API that the deployment has', async () => {
  const firstWords = async (code: string) => (await reply(code)).content.match(/^\w+/gm);
  expect(await firstWords('apis.api_docs.show()')).toEqual(APPS.map(({ name }) => name));
  for (const app of APPS) {
    const existing = app.apis.map(({ name }) => name).filter((name) => name !== 'rename_file');
    expect(await firstWords(`apis.api_docs.show({ app: "${app.name}" })`)).toEqual(existing);
  }
});

test('parameter names vary by task, and the docs follow them', async () => {
  const seen = new Set();
  for (const task of tasksOf('email-friend')) {
    const to = named(task, 'send_email', 'to');
    const { replies } = await play(world(), task, ['apis.api_docs.details({ api: "send_email" })']);
    expect(replies[0].content).toContain(`- ${to} (a string): One email address.`);
    seen.add(to);
  }
  expect(seen).toEqual(new Set(['to', 'recipient', 'address']));
});

test.each([
  ['apis.bank.pay()', 'no app bank. See api_docs.'],
  ['apis.mail.pay()', 'no API pay in mail. See api_docs.'],
  ['apis.mail.list_emails("inbox")', 'list_emails takes one object. See api_docs.'],
  ['apis.mail.list_emails({ box: "inbox" })', 'list_emails has no parameter "box". See api_docs.'],
  ['apis.mail.list_emails({ page: "2" })', 'list_emails needs "page" to be an integer. See api_docs.'],
  [
    'apis.mail.search_emails({ since: "2025-02-30" })',
    'search_emails needs "since" to be a date as YYYY-MM-DD. See api_docs.',
  ],
  ['apis.mail.show_email()', 'show_email needs another parameter. See api_docs.'],
  ['apis.mail.login()', 'login needs "password". See api_docs.'],
  ['apis.api_docs.show({ api: "teleport" })', 'no API teleport. Try show({ app }).'],
])('%s says what is wrong', async (code, error) => {
  expect(await reply(code)).toEqual({ role: 'user', content: `Error: ${error}`, isError: true });
});

test('each app asks for its own password', async () => {
  const { say } = await begin(world(), taskOf('email-friend'));
  const content = async (code: string) => (await say(code)).content;
  expect(await content('apis.mail.list_drafts()')).toBe(
    'Error: not logged in. Call mail.login with the password from supervisor.show_passwords.',
  );
  await say('const passwords = apis.supervisor.show_passwords()');
  expect(await content('apis.mail.login({ password: passwords.shop })')).toMatch('wrong password');
  expect(await content('apis.mail.login({ password: passwords.mail }); Array.isArray(apis.mail.list_drafts())')).toBe(
    'true',
  );
  expect(await content('apis.shop.show_cart()')).toMatch('not logged in');
});

test('pages hold 20 rows, repeat none, and end with an empty one', async () => {
  const { content } = await reply('[1, 2, 3].map((page) => apis.messages.list_contacts({ page }).map((c) => c.name))');
  const pages: string[][] = JSON.parse(content);
  expect(pages.map((page) => page.length)).toEqual([20, 12, 0]);
  expect(new Set(pages.flat()).size).toBe(32);
});

test('every listing that takes a page heeds it', async () => {
  const paged = APIS.filter(({ name, parameters }) => parameters.page && name !== 'show_playlist');
  expect(paged.length).toBeGreaterThan(20);
  for (const { app, name } of paged) {
    const { content } = await reply(`[1, 9].map((page) => apis.${app}.${name}({ page }).length > 0)`);
    expect(content, name).toBe('[true,false]');
  }
});

test('changing a result does not change the world', async () => {
  const { changes, replies } = await play(world(), taskOf('pay-friend'), ['apis.shop.search_products()[0].price = 0']);
  expect([replies[0].content, changes]).toEqual(['0', []]);
});
