import { afterAll, beforeAll, expect, test } from 'vitest';
import { BLANK_PAGE, type CheckoutServer, serveCheckout } from '../support/server';
import { RUNAWAYS } from '../unit/sandbox/runaways';
import { openFirefox } from './firefox';
import { openWebKit } from './webkit';

let server: CheckoutServer;
beforeAll(async () => {
  server = await serveCheckout();
});
afterAll(() => server?.close());

test.each([
  ['Firefox', () => openFirefox({ webgpu: false })],
  ['WebKit', () => openWebKit({ sharedMemory: false })],
])('in a worker of %s, deep code runs out of its stack budget, and the shell goes on', async (_name, open) => {
  const tab = await open();
  await tab.goto(server.url + BLANK_PAGE);
  const deep = RUNAWAYS.filter(([budget]) => budget === 'stack').map(([, code]) => code);
  const turns = JSON.stringify(['const kept = 7', ...deep, 'kept']);
  const observations = await tab.evaluate(`(await import('/test/browser/pages/sandbox.ts')).playInWorker(${turns})`);
  const tooDeep = { output: '', error: expect.stringMatching(/^BudgetError: stack budget exceeded/) };
  expect(observations).toEqual([{ output: '' }, ...deep.map(() => tooDeep), { output: '7' }]);
});

test('WebKit starts a worker again from the development server, when its scripts are cached', async () => {
  const tab = await openWebKit({ sharedMemory: false });
  await tab.goto(server.url + BLANK_PAGE);
  const play = () => tab.evaluate(`(await import('/test/browser/pages/sandbox.ts')).playInWorker(['6 * 7'])`);
  expect([await play(), await play()]).toEqual([[{ output: '42' }], [{ output: '42' }]]);
});
