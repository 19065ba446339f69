/** Chat with one's own agent, on the page as it is shipped. */
import type { Locator } from 'playwright-core';
import { expect, test } from 'vitest';
import { KEY, MODEL, mockEndpoint, says } from '../support/mock-endpoint';
import { mockOpenEnv } from '../support/mock-servers';
import { expectAccessible } from './page/checks';
import { dataFile, TINY, tinyModel } from './page/inputs';
import { Visitors } from './page/visitors';

const visitors = new Visitors();
const SMALL = 'v=1&workers=1&engine.threads=1&tasksPerStep=2&groupSize=2&eval.every=0&eval.test=false';
const link = (view: string, settings: string) => `${visitors.site.isolated}#/${view}?${SMALL}&${settings}`;
const side = (round: Locator, name: string) => round.getByRole('article', { name, exact: true });

/** It answers any text, so that even a random model takes turns, and it counts them. */
const ENVIRONMENT = `export default {
  tasks: Array.from({ length: 10 }, (_, n) => ({ n })),
  state: () => ({ turns: 0 }),
  prompt: ({ task }) => 'Say ' + task.n,
  onText: (text, { state }) => '<img src=x> turn ' + ++state.turns,
  rewards: { right: ({ answer }) => answer === '' },
};`;

async function ownChat(model: string, settings: string, source = ENVIRONMENT) {
  const user = await visitors.visit(link('train', `job=own&model=${model}&warmStart.demonstrations=0&${settings}`));
  await user.field('Or open a file').setInputFiles(dataFile('say.js', source));
  await user.page.getByText('<img src=x> turn').waitFor();
  await user.go('Chat');
  return user;
}

test('both models answer with the real tools, and the conversation outlasts a change of view and a reload', async () => {
  const user = await visitors.visit(link('train', 'job=search&steps=1'));
  const { page } = user;
  await user.press('Train');
  await user.reach(1);
  await user.rested();
  await user.go('Chat');
  const example = await page.getByRole('list', { name: 'Things to ask' }).getByRole('button').first().innerText();
  const first = await user.chat(example);
  for (const name of ['Untrained', 'Trained, step 1'])
    expect(await side(first, name).innerText()).toMatch(/call\s+search\s+query: \w+.*tool\s+\S+/is);
  expect(await first.getByText('cannot read').count()).toBe(0);

  const second = await user.chat('<b>Quetzalcoatl</b>?');
  expect(await second.locator('.task').innerText()).toBe('<b>Quetzalcoatl</b>?');
  expect(await second.getByText(/cannot read .*"Quetzalcoatl"/).count()).toBe(1);
  await expectAccessible(user);

  await user.field('Your message').fill('half a thought');
  const whole = await page.locator('main > section').allInnerTexts();
  await user.go('Runs');
  await user.go('Chat');
  await page.reload();
  expect(await user.field('Your message').inputValue()).toBe('half a thought');
  expect(await page.locator('main > section').allInnerTexts()).toEqual(whole);

  const other = await visitors.drive(await page.context().newPage(), `${visitors.site.isolated}#/chat`);
  await other.field('Checkpoint').selectOption('0');
  // Before its first step, an adapter changes nothing.
  const untaught = await other.chat(example);
  const turns = (round: Locator, name: string) => side(round, name).getByRole('listitem').allInnerTexts();
  expect(await turns(untaught, 'Trained, step 0')).toEqual(await turns(first, 'Untrained'));
  await user.press('New conversation');
  expect(await page.locator('main > section').count()).toBe(0);
  expect(await other.page.locator('main > section').count()).toBe(1);
});

test('markup stays text in all that a model and a tool write', async () => {
  const user = await visitors.visit(link('chat', 'job=search'));
  const tag = (name: string) => `<img src=${name}>`;
  const toolCalls = [{ name: tag('name'), arguments: { query: tag('argument') } }];
  const messages = [
    { role: 'assistant', content: tag('content'), reasoning: tag('reasoning'), toolCalls },
    { role: 'tool', content: tag('reply') },
  ];
  const answer = { side: 'untrained', title: 'Untrained', messages, notices: [], unfinished: tag('draft') };
  // No model here would write this, so it is put where the page keeps a conversation.
  const log = JSON.stringify({ rounds: [{ text: 'Hello', answers: [answer] }], memories: {} });
  await user.page.evaluate((text) => sessionStorage.setItem('rehearse/v1/job/search/chat/log', text), log);
  await user.page.reload();
  const shown = side(user.page.locator('main'), 'Untrained');
  expect((await shown.innerText()).match(/<img src=\w+>/g)).toEqual(
    ['reasoning', 'content', 'name', 'argument', 'reply', 'draft'].map(tag),
  );
  expect(await shown.locator('img').count()).toBe(0);
});

test('own code runs only on a click, and after a reload the agent reads the earlier messages', {
  tags: 'slow',
}, async () => {
  const user = await ownChat(TINY, 'rollout.maxTurns=2&rollout.maxTurnTokens=6&rollout.maxReplyTokens=32');
  const { page } = user;
  await user.button('Run the environment').waitFor();
  expect([
    await user.field('Your message').count(),
    page.workers().filter((each) => /stage-worker/.test(each.url())),
  ]).toEqual([0, []]);
  await user.press('Run the environment');
  const firstTurn = async (text: string) => (await user.chat(text)).locator('.action > p').first().textContent();
  const alone = await firstTurn('Say 7');
  await page.getByText('<img src=x> turn 2').waitFor();
  await user.press('New conversation');
  await firstTurn('Say nothing at all');
  const followUp = await firstTurn('Say 7');
  expect(followUp).not.toBe(alone);
  await page.getByText('<img src=x> turn 4').waitFor();

  await user.press('New conversation');
  await firstTurn('Say nothing at all');
  await page.reload();
  await user.press('Run the environment');
  expect(await firstTurn('Say 7')).toBe(followUp);
  await page.getByText('its environment has started again').waitFor();
  await user.field('Let it read the earlier messages').uncheck();
  expect(await firstTurn('Say 7')).toBe(alone);
});

test('an answer streams, goes on behind another view, and stops', { tags: 'slow' }, async () => {
  visitors.hub.publish('acme/long', tinyModel({ max_position_embeddings: 32_000 }));
  const user = await ownChat('acme/long', 'rollout.maxTurns=200&rollout.maxTurnTokens=8000&rollout.maxTokens=32000');
  const { page } = user;
  await user.press('Run the environment');
  visitors.hub.inject('model.safetensors', { stall: 1000 });
  visitors.hub.requests.length = 0;
  await user.field('Your message').fill('Say 1');
  await user.field('Your message').press('Enter');
  await expect.poll(() => visitors.hub.requests.some(({ origin }) => origin === 'cdn'), { timeout: 60_000 }).toBe(true);
  await user.press('Stop');
  await user.answered();

  await user.press('New conversation');
  await user.field('Your message').fill('Say 2');
  await user.press('Send');
  const written = async () => (await page.locator('.action > p').allTextContents()).join('').length;
  await page.locator('.action').or(user.alert).first().waitFor();
  expect(await user.alert.allInnerTexts()).toEqual([]);
  const early = await written();
  await user.go('Speed');
  await user.go('Chat');
  await expect.poll(written).toBeGreaterThan(early);
  await user.press('Stop');
  await user.answered();
  await page.getByText('It was stopped before it had finished.').waitFor();
  expect(await written()).toBeGreaterThan(early);
});

test('a server is contacted only after a click, and one with a single seat serves both models', {
  tags: 'slow',
}, async () => {
  const { url, requests } = await mockOpenEnv();
  const user = await visitors.visit(link('chat', `job=search&steps=1&env.name=openenv&env.url=${url}`));
  await user.page.getByText(`the server at ${url}`).waitFor();
  expect(requests).toEqual([]);
  await user.go('Train');
  await user.press('Train');
  await user.reach(1);
  await user.rested();
  await user.go('Chat');
  await user.press('Connect to the server');
  const round = await user.chat('a');
  for (const name of ['Untrained', 'Trained, step 1'])
    expect(await side(round, name).locator('.action').count()).toBeGreaterThan(0);
});

test('an endpoint that own code asks is contacted only after a click, with the key', { tags: 'slow' }, async () => {
  const mock = await mockEndpoint(() => says('From afar'));
  const asking = ENVIRONMENT.replace(
    /onText: .*/,
    "onText: async (text, { ask }) => '<img src=x> turn ' + (await ask([{ role: 'user', content: 'Hello' }])),",
  );
  const settings = `rollout.maxTurns=1&rollout.maxTurnTokens=4&endpoint.url=${mock.url}&endpoint.model=${MODEL}`;
  const user = await ownChat(TINY, settings, asking);
  await user.press('Run the environment');
  await user.page.getByText(`the model at ${mock.url}`).waitFor();
  await user.field('API key').fill(KEY);
  expect(mock.requests).toEqual([]);
  await user.press('Connect to the endpoint');
  expect(await (await user.chat('Say 1')).innerText()).toContain('turn From afar');
  expect(mock.requests[0].headers.authorization).toBe(`Bearer ${KEY}`);
});
