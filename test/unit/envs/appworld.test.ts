import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { configFrom } from '../../../src/cli/flags';
import { addressesIn } from '../../../src/envs/outside/addresses';
import { programIn } from '../../../src/envs/outside/code';
import { mockAppWorld, mockOpenEnv, NEVER } from '../../support/mock-servers';
import { call, outside, play, say, scratch } from '../../support/outside';

const on = (servers, taskIds = { train: 'abc_1' }, settings = {}) =>
  outside({ name: 'appworld', url: servers.map(({ url }) => url).join(), taskIds }, settings);

test('an episode runs code until the task is complete, and keeps no trace of the right answer', async () => {
  const server = await mockAppWorld();
  const { opening, steps, outcome } = await play(on([server]), [
    call('run', {}),
    say('oops'),
    say('```python\nb\n```'),
  ]);
  expect(opening.messages[1].content).toBe('I am Jo Ito (jo@example.com, 555). It is 2023-05-18T12:00:00.\nDo abc_1.');
  expect(steps.map(({ reply, done }) => [reply[0].isError, done])).toEqual([
    [true, false],
    [true, false],
    [undefined, true],
  ]);
  expect(outcome).toEqual({
    reward: 0,
    success: false,
    checks: [
      { name: 'no changes', passed: true },
      { name: 'answers match', passed: false },
    ],
  });
  expect(server.requests.at(-1).path).toBe('/close');
  expect((await play(on([server]), [say('a')])).outcome).toMatchObject({ reward: 1, success: true });
});

test('episodes wait for a free server, and each server has an experiment of its own', async () => {
  const servers = [await mockAppWorld(), await mockAppWorld()];
  const environment = on([...servers, servers[0]]);
  const played = await Promise.all([...'abababa'].map((code) => play(environment, [say(code)])));
  expect(played.map(({ outcome }) => outcome.reward)).toEqual([1, 0, 1, 0, 1, 0, 1]);
  expect(servers.flatMap(({ clashes }) => clashes)).toEqual([]);
  const names = servers.map(({ requests }) => requests.find(({ path }) => path === '/initialize').body.experiment_name);
  expect(new Set(names).size).toBe(2);
});

test('a silent server is a fault, is told to stop code sooner, and is not asked for a grade', async () => {
  const server = await mockAppWorld({ execute: () => NEVER });
  const environment = on([server], undefined, { rollout: { timeoutSeconds: 2 } });
  const episode = await environment.open((await environment.tasks('train'))[0]);
  await episode.start();
  await expect(episode.step(say('a'))).rejects.toThrow('did not answer within 2 s');
  await expect(episode.finish()).rejects.toThrow('did not answer');
  expect(server.requests.map(({ path }) => path)).toEqual(['/', '/initialize', '/execute']);
  expect(server.requests[1].body.timeout_seconds).toBe(1);
});

test('every port must be AppWorld’s', async () => {
  const servers = [await mockAppWorld(), await mockOpenEnv()];
  const message = expect.stringContaining(`${servers[1].url} answered /`);
  await expect(on(servers).tasks('train')).rejects.toMatchObject({ name: 'InputError', message });
});

test('ports may be a range', () => {
  const servers = (url) => addressesIn({ name: 'appworld', url });
  expect(servers('http://a:81-82/, http://b:9')).toEqual(['http://a:81', 'http://a:82', 'http://b:9']);
  expect(() => servers('http://a:82-81')).toThrow('the lowest first');
  expect(() => servers('http://a:99999')).toThrow('not an address');
});

test.each([
  [{}, 'needs task ids'],
  [{ train: 'abc_1, ../abc_2' }, 'env.taskIds.train has "../abc_2"'],
  [{ train: 'abc_1', test: 'abc_1' }, 'in both train and test'],
])('bad task ids are refused: %j', (taskIds, words) => {
  expect(() => on([{ url: 'http://127.0.0.1:1' }], taskIds)).toThrow(words);
});

test('lists of ids are read however they were saved, with scenarios kept together', async () => {
  const [folder, server] = [scratch(), await mockAppWorld()];
  const flags = { env: server.url, 'task-ids': folder };
  await expect(configFrom(flags)).rejects.toThrow('data/datasets');
  writeFileSync(join(folder, 'train.txt'), '\ufeffabc_1: a tag\r\n\r\nxyz_1\r\nabc_2 \r\n');
  writeFileSync(join(folder, 'test_normal.txt'), Buffer.from('\ufeffdef_1\n', 'utf16le'));
  const config = await configFrom(flags);
  const environment = outside(config.env);
  expect((await environment.tasks('train')).map(({ id }) => id).join()).toMatch(
    /^(abc_1,abc_2,xyz_1|xyz_1,abc_1,abc_2)$/,
  );
  expect(await environment.tasks('test')).toEqual([{ id: 'def_1', scenario: 'def', data: null }]);
  expect((await configFrom({ env: 'http://127.0.0.1:1' }, config)).env).toEqual({
    ...config.env,
    url: 'http://127.0.0.1:1',
  });
});

test.each([
  ['print(1)', 'print(1)'],
  ['```python print(1)```', 'print(1)'],
  ['Now:\n```py\nif x:\n  y()\n```\nthen\n```python\nz()', 'if x:\n  y()\nz()'],
])('the program in %j', (turn, code) => expect(programIn(turn)).toBe(code));
