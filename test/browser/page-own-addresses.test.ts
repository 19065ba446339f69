/**
 * A user's own environment with an MCP server and an endpoint, on the page as it is shipped.
 * @module-tag slow
 */
import { readFileSync } from 'node:fs';
import { strFromU8, unzipSync } from 'fflate';
import { expect, onTestFinished, test } from 'vitest';
import { serveNotebooks } from '../support/mcp-server';
import { KEY, MODEL, mockEndpoint, says } from '../support/mock-endpoint';
import { expectAccessible } from './page/checks';
import { dataFile, TINY } from './page/inputs';
import { Visitors } from './page/visitors';

const visitors = new Visitors();

const SMALL = `v=1&job=own&model=${TINY}&workers=1&engine.threads=1&tasksPerStep=1&groupSize=2&rollout.maxTurns=1&rollout.maxTurnTokens=4&rollout.maxTokens=400&warmStart.demonstrations=0&eval.every=0&eval.test=false&endpoint.requestsPerMinute=100000`;

const NOTES = `export default {
  mcp: { command: 'notebook', tools: ['clear'] },
  tasks: (split) => [split],
  async setup({ task, mcp }) {
    const { text } = await mcp.call('notes.add-one', { text: task });
    console.log('<b>' + text + '\\n  for ' + task);
  },
  prompt: ({ task }) => 'Clear the notes of ' + task,
  rewards: { cleared: async ({ mcp }) => (await mcp.call('read')).data.notes.length === 0 },
};`;

const ASKING = `export default {
  tasks: (split) => [split],
  prompt: async ({ task, ask }) => task + (await ask('Play a customer.')),
  rewards: { short: ({ answer }) => 1 / (2 + answer.length) },
};`;

async function visitWith(source: string, settings: string) {
  const user = await visitors.visit(`${visitors.site.isolated}#/train?${SMALL}&${settings}`);
  await user.field('Or open a file').setInputFiles(dataFile('job.js', source));
  await expect.poll(() => user.field('Example').inputValue()).toBe('');
  return { user, check: user.page.getByRole('region', { name: 'Check before training' }) };
}

async function downloaded(user, click: () => Promise<void>) {
  const [download] = await Promise.all([user.page.waitForEvent('download'), click()]);
  return download.path();
}

test('an MCP server’s tools are checked, trained on, tried and chatted with, each after its address is shown', async () => {
  const { url, seen, close } = await serveNotebooks();
  onTestFinished(close);
  const { user, check } = await visitWith(NOTES, 'steps=1');
  const { page } = user;
  await user.press('Check');
  await user.alert.getByText(/the program "notebook".*no browser can do.*set env\.url/).waitFor();

  await user.unfold('Use an MCP server, or ask another model');
  await user.field('MCP server (env.url)').pressSequentially(url);
  await page.reload();
  await check.getByText(`will send episodes, with the data in them, to ${url}.`).waitFor();
  expect(await user.field('MCP server (env.url)').inputValue()).toBe(url);
  expect(await user.form.innerText()).not.toContain('It sets the tasks');
  expect(await page.getByLabel('pick data files').count()).toBe(1);
  expect(seen.requests).toBe(0);

  await user.press('Check and try the model');
  await check.getByText(/checks? failed/).waitFor();
  const findings = await check.innerText();
  expect(findings).toContain('<b>Note 1 added.\n  for train\n');
  expect(findings).toMatch(/Passed: faults[\s\S]*Warning: mcp[\s\S]*A step takes/);
  await expectAccessible(user);

  await user.press('Train');
  await user.reach(1);
  await user.rested();
  expect(await user.fact('faults')).toBe('0');
  expect(await page.getByRole('form', { name: 'Pause or resume' }).innerText()).toContain(`MCP server at ${url}`);
  await user.press('One step');
  await user.reach(2);
  await user.rested();

  const before = seen.requests;
  const second = await visitors.drive(await page.context().newPage(), page.url());
  for (const view of ['Chat', 'Try it'] as const) {
    await second.go(view);
    await second.page.getByText(`with no storage, and can reach only ${url}.`).waitFor();
  }
  await second.press('Run the environment');
  await second.page.getByText(`the MCP server at ${url}`).waitFor();
  expect(seen.requests).toBe(before);
  await second.press('Connect to the server');
  await second.press('Let the agent go on');
  const printed = second.page.getByRole('region', { name: 'The environment’s console' });
  expect(await printed.locator('pre').innerText()).toBe('<b>Note 1 added.\n  for dev');

  const tried = seen.requests;
  await second.go('Chat');
  await second.chat('Clear them.');
  expect(seen.requests).toBeGreaterThan(tried);
});

test('an endpoint that the code asks is named first, and is not asked after a reload or from a run file', async () => {
  const { url, requests } = await mockEndpoint(() => says(': where is my lamp?'));
  const { user, check } = await visitWith(ASKING, `steps=100000&endpoint.url=${url}&endpoint.model=${MODEL}`);
  const { page } = user;
  await check.getByText(`to ${url}.`).waitFor();
  expect(await user.form.innerText()).toContain(`Train will send episodes, with the data in them, to ${url}.`);
  expect(requests).toEqual([]);
  await user.field('API key').fill(KEY);
  await user.press('Check');
  await check.getByText('No check failed.').waitFor();

  await user.press('Train');
  await user.reach(2);
  expect(await user.fact('faults')).toBe('0');
  await page.reload();
  expect(await user.rested()).toMatch(/^Paused at step/);
  const before = requests.length;
  expect(await page.getByRole('form', { name: 'Pause or resume' }).innerText()).toContain(url);

  await user.go('Runs');
  const file = await downloaded(user, () => page.getByRole('button', { name: /^Save / }).click());
  expect(
    Object.values(unzipSync(readFileSync(file)))
      .map((bytes) => strFromU8(bytes))
      .join(),
  ).not.toContain(KEY);
  const stranger = await visitors.visit(`${visitors.site.isolated}#/runs`);
  await stranger.field('Open a run file').setInputFiles(file);
  await stranger.page.getByRole('button', { name: /^Resume / }).click();
  await stranger.field('API key').waitFor();
  expect(await stranger.rested()).toMatch(/^Paused at step/);
  await stranger.go('Chat');
  await stranger.press('Run the environment');
  await stranger.page.getByText(`may ask the model at ${url}`).waitFor();
  expect(requests).toHaveLength(before);
  await stranger.field('API key').fill(KEY);
  await stranger.press('Connect to the endpoint');
  await stranger.chat('Hello.');
  await stranger.go('Try it');
  await stranger.press('Let the agent go on');
  await stranger.page.getByText('dev: where is my lamp?').waitFor();

  const tried = requests.length;
  await stranger.go('Train');
  await stranger.press('One step');
  await expect.poll(() => requests.length, { timeout: 60_000 }).toBeGreaterThan(tried);
  await stranger.rested();
});

test('a link that disguises the endpoint gets no request from Check or Train', async () => {
  const { url, requests } = await mockEndpoint(() => says('No.'));
  const disguised = encodeURIComponent(`"${url.replace('127', '\\u003127')}"`);
  const { user, check } = await visitWith(ASKING, `endpoint.url=${disguised}&endpoint.model=${MODEL}`);
  await user.press('Check');
  await check.getByText(`${url} has not been agreed to`).waitFor();
  await user.press('Train');
  await user.run.waitFor();
  expect(await user.rested()).toMatch(/^Paused at step 0/);
  expect(requests).toEqual([]);
});
