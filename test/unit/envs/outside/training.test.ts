/**
 * More episodes than the servers hold, through the real pool.
 * @module-tag slow
 */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { buildEnvironment } from '../../../../src/envs';
import { nodeServerAccess } from '../../../../src/platform/node/server-access';
import { mockAppWorld, mockOpenEnv, seen } from '../../../support/mock-servers';
import { rehearse, scratch, toyFlags } from '../../../support/outside';
import { inProcessWorker, ofKind, runToy } from '../../../support/toy-run';

const SMALL = { steps: 2, tasksPerStep: 3, groupSize: 8, eval: { every: 0, test: false } };
const spawnSimulator = () =>
  inProcessWorker((config, dataset) => buildEnvironment(config, dataset, nodeServerAccess()));
const train = (settings, more = {}) => runToy({ ...SMALL, ...settings }, { platform: { spawnSimulator }, ...more });
const weightsOf = (events) => ofKind(events, 'done')[0].weightsSha256;
const metricsOf = (events) => ofKind(events, 'step').map(({ metrics }) => metrics);
const appWorld = (servers) => ({
  name: 'appworld',
  url: servers.map(({ url }) => url).join(),
  system: '',
  taskIds: { train: 'x_1 x_2 y_1' },
});

test('OpenEnv: the weights depend neither on workers nor on sessions', async () => {
  const weights = [];
  for (const [workers, sessions, steps] of [
    [1, 1, 2],
    [3, 5, 2],
    [1, 1, 0],
  ]) {
    const { url, load } = await mockOpenEnv({ capacity: sessions });
    const events = await train({ workers, steps, env: { name: 'openenv', url, sessions } });
    expect(metricsOf(events)).toMatchObject(Array(steps).fill({ episodes: 24, faults: 0 }));
    expect(load).toEqual({ now: 0, most: steps && sessions });
    weights.push(weightsOf(events));
  }
  expect(weights[1]).toBe(weights[0]);
  expect(weights[2]).not.toBe(weights[0]);
});

test.each([1, 2, 5])('AppWorld: with %i workers, no two episodes share a port', async (workers) => {
  const servers = [await mockAppWorld(), await mockAppWorld(), await mockAppWorld()];
  const events = await train({ workers, steps: 1, env: appWorld(servers) });
  const passes = servers.flatMap(({ requests }) => requests.filter(({ body }) => body.code === 'a')).length;
  expect(passes).toBeGreaterThan(0);
  expect(metricsOf(events)).toMatchObject([{ episodes: 24, faults: 0, reward: passes / 24 }]);
  expect(servers.flatMap(({ clashes }) => clashes)).toEqual([]);
  for (const { requests } of servers) expect(requests.some(({ path }) => path === '/evaluate')).toBe(true);
});

test('AppWorld: a server that dies costs one episode a step', async () => {
  const servers = [await mockAppWorld(), await mockAppWorld({ execute: async () => servers[1].stop() })];
  const events = await train({ env: appWorld(servers) });
  expect(metricsOf(events)).toMatchObject(Array(2).fill({ episodes: 23, faults: 1 }));
  expect(ofKind(events, 'warning')[0].message).toContain(`${servers[1].url} cannot be reached`);
});

test('an interruption begins no further episode', async () => {
  const stopping = new AbortController();
  const server = await mockAppWorld({ execute: async () => stopping.abort() });
  await expect(train({ env: appWorld([server]) }, { signal: stopping.signal })).rejects.toThrow('aborted');
  expect(server.requests.filter(({ path }) => path === '/initialize')).toHaveLength(1);
});

test('the command line trains on --env URL, resumes at another address, and stores no token', async () => {
  const [token, out] = ['made-up-token-for-tests', scratch()];
  const [first, second] = [await mockOpenEnv({ token }), await mockOpenEnv({ token })];
  const env = { REHEARSE_SERVER_TOKEN: token };
  const small = '--workers 1 --set tasksPerStep=2 --set eval.every=0 --set eval.test=false';
  const begun = await rehearse(`train --env ${first.url} --out ${out} --steps 1 ${small} ${toyFlags()}`, env);
  expect(begun).toMatchObject({ status: 0, stderr: '' });
  const resumed = await rehearse(`train --env ${second.url} --out ${out} --steps 2 --resume --json`, env);
  expect(ofKind(resumed.events, 'step')).toMatchObject([{ step: 2, metrics: { episodes: 16, faults: 0 } }]);
  expect(second.heard.length).toBeGreaterThan(16);
  for (const file of ['run.json', 'events.jsonl']) expect(readFileSync(join(out, file), 'utf8')).not.toContain(token);
});

test('check finds a server that ignores its seed', async () => {
  let resets = 0;
  const { url } = await mockOpenEnv({ game: () => ({ first: seen({ text: String(resets++) }) }) });
  const few = '--set trainTasks=2 --set eval.devTasks=1 --set eval.testTasks=1';
  const { status, stderr } = await rehearse(`check --env ${url} ${few} ${toyFlags()}`);
  expect([status, stderr]).toEqual([2, 'The check failed: determinism.\n']);
});
