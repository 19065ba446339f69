/** examples/python/stockroom.py, started and trained on by the two commands of the manual. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { call, outside, play, rehearse, scratch } from '../support/outside';
import { writeTinyModel } from '../support/tiny-folder';
import { PYTHON } from './python';

let [url, stop] = ['', async () => {}];
beforeAll(async () => {
  const server = spawn(PYTHON, ['examples/python/stockroom.py', '0'], { stdio: ['ignore', 'ignore', 'pipe'] });
  const closed = once(server, 'close');
  stop = async () => {
    server.kill('SIGKILL');
    await closed;
  };
  const said = [];
  for await (const line of createInterface(server.stderr)) {
    said.push(line);
    url = /running on (http:\/\/127\.0\.0\.1:\d+)/.exec(line)?.[1];
    if (url) return void setImmediate(() => server.stderr.resume());
  }
  throw new Error(`The example did not start:\n${said.join('\n')}`);
});
afterAll(() => stop());

test('it pays for the shelf and for the amount, and tells the model of its mistakes', async () => {
  const environment = outside({ name: 'openenv', url });
  const task = (await environment.tasks('dev')).find(({ id }) => id === 'validation-18');
  const find = (item) => call('find_shelf', { item });
  const { opening, steps, outcome } = await play(environment, [find('tea'), find('Rivet')], task);
  expect(opening).toMatchObject({
    messages: [{ role: 'system' }, { role: 'user', content: 'I need a dozen rivets.' }],
    tools: [{ name: 'find_shelf' }, { name: 'pick', parameters: { required: ['shelf', 'count'] } }],
  });
  expect(steps[0].reply).toEqual([{ role: 'tool', content: 'Error: No shelf holds that item.', isError: true }]);
  expect(outcome).toMatchObject({ reward: 0, success: false });
  const shelf = Number(/^Shelf (\d+)$/.exec(steps[1].reply[0].content)[1]);
  const picking = async (args) => (await play(environment, [call('pick', args)], task)).outcome;
  expect(await picking({ shelf, count: 12 })).toMatchObject({ reward: 1, success: true });
  expect(await picking({ shelf, count: 6 })).toMatchObject({ reward: 0.5, success: false });
  expect(await picking({ shelf: 1, count: 12 })).toMatchObject({ reward: 0.5, success: false });
});

test('it trains for two steps, with all the episodes of a step at once', async () => {
  const home = scratch();
  writeTinyModel(join(home, 'tiny'), { hidden_size: 64, max_position_embeddings: 2048 });
  const small = 'engine.threads=1 rollout.maxTurnTokens=4 eval.devTasks=2 eval.testTasks=2'.replace(/\S+/g, '--set $&');
  const { events, status, stderr } = await rehearse(
    `train --preset tools --env ${url} --set env.sessions=48 --out ${home}/run --steps 2 --model ${home}/tiny --backend simd --workers 1 ${small} --json`,
  );
  expect({ status, stderr }).toEqual({ status: 0, stderr: '' });
  const steps = events.filter(({ event }) => event === 'step').map(({ metrics }) => metrics);
  expect(steps).toMatchObject(Array(2).fill({ episodes: 48, faults: 0 }));
  expect(events.at(-1)).toMatchObject({ event: 'done', step: 2 });
});
