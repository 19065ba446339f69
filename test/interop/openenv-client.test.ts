/** Our client against servers built with the real `openenv` package. */
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { folderStore } from '../../src/store/node/folder-store';
import { call, outside, play, rehearse, scratch, toyFlags } from '../support/outside';
import { PYTHON } from './python';
import { pythonServer } from './python-server';

const LOG = join(tmpdir(), `rehearse-openenv-${process.pid}.jsonl`);
let server: Awaited<ReturnType<typeof pythonServer>>;
beforeAll(async () => {
  writeFileSync(LOG, '');
  server = await pythonServer(PYTHON, ['test/interop/openenv_servers.py', LOG]);
});
afterAll(async () => {
  await server?.stop();
  rmSync(LOG);
});

const at = (path, env = {}, settings = {}) => outside({ name: 'openenv', url: server.url + path, ...env }, settings);
const guess = (number) => call('act', { number });

test('we train on it: the weights change, and every reward is the server’s', async () => {
  const out = scratch();
  const settings = '--set env.sessions=6 --set tasksPerStep=4 --set groupSize=16 --set eval.every=0 --workers 2';
  const { events, stderr } = await rehearse(
    `train --env ${server.url}/doors --out ${out} --steps 6 ${settings} ${toyFlags()} --episodes --json`,
  );
  expect(stderr).toBe('');
  const steps = events.filter(({ event }) => event === 'step').map(({ metrics }) => metrics);
  expect(steps).toMatchObject(Array(6).fill({ episodes: 64, faults: 0 }));

  const lines = (episodes) => episodes.map(({ task, reward }) => `${task} ${reward}`).sort();
  const ours = events.flatMap(({ episodes = [] }) => episodes);
  const theirs = readFileSync(LOG, 'utf8').trim().split('\n');
  expect(lines(ours)).toEqual(lines(theirs.map((line) => JSON.parse(line))));
  expect(new Set(ours.map(({ reward }) => reward))).toEqual(new Set([0, 0.25, 1]));

  const store = folderStore(out);
  const [before, after] = [await store.checkpoint(0), await store.checkpoint(6)];
  expect(after.learner.weights).not.toEqual(before.learner.weights);
  console.log(`${ours.length} episodes; reward by step: ${steps.map(({ reward }) => reward.toFixed(3)).join(' ')}`);
});

test('its validation split is our dev', async () => {
  const ids = (await at('/doors').tasks('dev')).map(({ id }) => id);
  expect(ids.sort()).toEqual([0, 1, 2, 3].map((index) => `validation-${index}`));
});

test('a structured action is a tool, and one that it refuses is a mistake', async () => {
  const environment = at('/guessing');
  const task = (await environment.tasks('train'))[3];
  const { opening, steps, outcome } = await play(environment, [guess(12), guess(2), guess(3)], task);
  expect(opening.messages).toEqual([{ role: 'user', content: '{"hint":"Guess.","guesses":0}' }]);
  expect(opening.tools[0].parameters.properties).toEqual({ number: expect.objectContaining({ maximum: 9 }) });
  expect(steps.map(({ reply }) => reply[0].content)).toEqual([
    'Error: "number": Input should be less than or equal to 9',
    '{"hint":"No.","guesses":1}',
    '{"hint":"Yes.","guesses":2}',
  ]);
  expect(outcome).toMatchObject({ reward: 1, success: true });
});

test('its tools are listed and called', async () => {
  const turns = [call('add', { a: 1 }), call('add', { a: 1, b: 1 }), call('add', { a: 2, b: 3 })];
  const { opening, steps, outcome } = await play(at('/adder', { observation: 'metadata.question' }), turns);
  expect(opening).toMatchObject({
    messages: [{ role: 'user', content: 'Make 5.' }],
    tools: [{ name: 'add', description: 'Add two numbers.', parameters: { required: ['a', 'b'] } }],
  });
  expect(steps).toMatchObject([
    { reply: [{ role: 'tool', isError: true }], done: false },
    { reply: [{ role: 'tool', content: '2' }], done: false },
    { reply: [{ role: 'tool', content: '5' }], done: true },
  ]);
  expect(outcome.reward).toBe(1);
});

test('a second session on a server with one names the setting', async () => {
  const environment = at('/guessing', { sessions: 2 });
  const held = await environment.open((await environment.tasks('train'))[0]);
  await held.start();
  await expect(play(environment, [])).rejects.toThrow('Lower env.sessions to 1');
  await held.finish();
});

test.each([
  ['a crash', 7, 'EXECUTION_ERROR'],
  ['an invalid observation', 8, 'VALIDATION_ERROR'],
  ['a time-out', 9, 'did not answer within 3 s'],
])('%s is a fault', async (_name, number, words) => {
  await expect(play(at('/guessing', {}, { rollout: { timeoutSeconds: 3 } }), [guess(number)])).rejects.toThrow(words);
});
