/** `rehearse serve`, run as a user would: the protocol and the guards. */
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { get } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { programIn } from '../../support/program';
import { connect, sessionsAt, startServer } from '../../support/served';

const SECRET = 'hidden-answer';
const SAFE = `import { defineEnvironment, done } from 'rehearse/env';
export default defineEnvironment({
  tasks: (split) => [0, 1, 2].map((n) => ({ name: split + n, code: '${SECRET}' + n })),
  state: () => ({ tried: '' }),
  prompt: ({ task }) => 'Open ' + task.name,
  tools: {
    dial: {
      description: 'Try a code.',
      parameters: { code: 'string' },
      run({ code }, { task, state }) {
        if (code === 'break') throw new Error('expected ' + task.code);
        state.tried = code;
        return code === task.code ? done('Open.') : 'Shut.';
      },
    },
  },
  rewards: { opened: ({ task, state }) => state.tried === task.code, tried: ({ state }) => state.tried !== '' },
});`;
const home = mkdtempSync(join(tmpdir(), 'rehearse-serve-'));
const OWN = '--env safe.js --model bundled:search-v1 --workers 1';
const dial = (code: unknown) => ({ type: 'call_tool', tool_name: 'dial', arguments: { code } });

let server: Awaited<ReturnType<typeof startServer>>;
beforeAll(async () => {
  writeFileSync(join(home, 'safe.js'), SAFE);
  server = await startServer(`${OWN} --origin http://localhost:5173/page`, { cwd: home });
});
afterAll(async () => {
  await server.stop();
  rmSync(home, { recursive: true });
});

async function another(flags: string, env = {}) {
  const started = await startServer(`${OWN} ${flags}`, { cwd: home, env });
  onTestFinished(async () => void (await started.stop()));
  return started;
}
const post = (path: string, body: unknown) => fetch(server.url + path, { method: 'POST', body: JSON.stringify(body) });

test('a turn may be text, a message or a tool call, and only the model’s view and the reward come back', async () => {
  const client = await connect(server.url);
  const tools = [
    { name: 'dial', description: 'Try a code.', input_schema: expect.objectContaining({ type: 'object' }) },
  ];
  expect((await client.step({ type: 'list_tools' })).observation).toEqual({ tools });
  expect((await client.say('early')).code).toBe('SESSION_ERROR');
  expect(await client.reset({ split: 'dev', index: 1, episode_id: 'mine' })).toEqual({
    observation: { messages: [{ role: 'user', content: 'Open dev1' }], tools, split: 'dev', index: 1 },
    reward: null,
    done: false,
  });
  const shut = { observation: { messages: [{ role: 'tool', content: 'Shut.' }] }, reward: 0, done: false };
  expect(await client.say('<dial>1</dial>')).toEqual(shut);
  const call = { type: 'function', function: { name: 'dial', arguments: '{"code":"2"}' } };
  expect(await client.say({ role: 'assistant', content: null, tool_calls: [call] })).toEqual(shut);
  expect((await client.step(dial(3))).observation.messages[0]).toMatchObject({ is_error: true });
  expect(await client.ask('state')).toMatchObject({ episode_id: 'mine', step_count: 3 });
  expect(await client.step(dial(`${SECRET}1`))).toEqual({
    observation: {
      messages: [{ role: 'tool', content: 'Open.' }],
      tool_name: 'dial',
      result: 'Open.',
      success: true,
      stop: 'done',
    },
    reward: 1,
    done: true,
  });
  expect((await client.say('late')).code).toBe('SESSION_ERROR');
  expect(client.heard.join()).not.toContain(SECRET);
});

test('a seed picks a task; an episode is graded when its turns run out, or when asked', async () => {
  const client = await connect(server.url);
  expect((await client.reset({ seed: 7 })).observation.messages[0].content).toBe('Open train1');
  for (let turn = 0; turn < 3; turn++) expect((await client.step(dial('x'))).done).toBe(false);
  expect(await client.step(dial('x'))).toMatchObject({ reward: 0.5, done: true, observation: { stop: 'turns' } });
  await client.reset({ seed: 2 ** 63 });
  expect(await client.step({ type: 'finish' })).toEqual({
    observation: { messages: [], success: false, stop: 'done' },
    reward: 0,
    done: true,
  });
  expect((await client.reset({ index: 3 })).message).toContain('the train split has 3');
  expect((await client.reset({ split: 'challenge' })).message).toContain('has no tasks');
});

test('a fault is an error and no reward, and only the server’s log has its cause', async () => {
  const client = await connect(server.url);
  await client.reset({ index: 2 });
  expect(await client.step(dial('break'))).toEqual({ code: 'EXECUTION_ERROR', message: expect.any(String) });
  expect(client.heard.join()).not.toContain(SECRET);
  await expect.poll(server.log).toContain(`expected ${SECRET}2`);
  expect((await client.reset()).done).toBe(false);
});

test('the HTTP routes list tasks and play a first turn', async () => {
  expect(await (await fetch(`${server.url}/own/splits`)).json()).toEqual([
    { name: 'train', type: 'train' },
    { name: 'dev', type: 'validation' },
    { name: 'test', type: 'test' },
  ]);
  expect(await (await post('/own/num_tasks', { split: 'test' })).json()).toEqual({ num_tasks: 3 });
  expect((await (await post('/reset', { index: 2 })).json()).observation.messages[0].content).toBe('Open train2');
  expect(await (await post('/step', { index: 2, action: dial(`${SECRET}2`) })).json()).toMatchObject({ reward: 1 });
  const refused = [post('/step', {}), post('/health', {}), post('/tasks', {}), post('/reset', 'x'.repeat(2 ** 20))];
  expect((await Promise.all(refused)).map(({ status }) => status)).toEqual([422, 405, 404, 413]);
});

test('a session of /mcp takes one WebSocket, and both play the same episode', async () => {
  const rpc = async (method: string, params = {}) =>
    (await post('/mcp', { jsonrpc: '2.0', id: 1, method, params })).json();
  const { session_id } = (await rpc('openenv/session/create')).result;
  const join = () => connect(server.url, {}, `/ws?session_id=${session_id}`);
  const client = await join();
  expect((await (await join()).next()).data.code).toBe('SESSION_ERROR');
  await client.reset({ index: 0 });
  const { result } = await rpc('tools/call', { session_id, name: 'dial', arguments: { code: `${SECRET}0` } });
  expect(result).toMatchObject({ data: 'Open.', reward: 1, done: true });
  await rpc('openenv/session/close', { session_id });
  expect(await client.closed).toBe(1000);
  expect((await rpc('tools/list', { session_id })).error.message).toContain('no such session');
  expect((await rpc('toString')).error.code).toBe(-32601);
});

test('it is on loopback, and refuses foreign origins and foreign names', async () => {
  expect(new URL(server.url).hostname).toBe('127.0.0.1');
  for (const origin of ['https://site.example', 'null', 'http://localhost:5174']) {
    await expect(connect(server.url, { origin })).rejects.toThrow('403');
    expect((await fetch(`${server.url}/reset`, { method: 'POST', headers: { origin } })).status).toBe(403);
  }
  for (const origin of [server.url, 'http://localhost:5173'])
    expect((await (await connect(server.url, { origin })).reset()).done).toBe(false);
  const renamed = { origin: 'http://site.example', headers: { host: 'site.example' } };
  await expect(connect(server.url, renamed)).rejects.toThrow('403');
  const { statusCode } = await new Promise((done) => get(`${server.url}/schema`, { headers: renamed.headers }, done));
  expect(statusCode).toBe(403);
});

test('a page that is allowed may read the HTTP routes', async () => {
  const origin = 'http://localhost:5173';
  for (const method of ['OPTIONS', 'POST']) {
    const { ok, headers } = await fetch(`${server.url}/reset`, { method, headers: { origin } });
    expect([ok, headers.get('access-control-allow-origin')]).toEqual([true, origin]);
  }
});

test('with a token, all but /health need it', async () => {
  const token = 'made-up-for-this-test';
  const { url } = await another('', { REHEARSE_SERVER_TOKEN: token });
  const bearing = (text: string) => ({ headers: { authorization: `Bearer ${text}` } });
  for (const options of [{}, bearing(`${token}x`), bearing(token.slice(1))]) {
    await expect(connect(url, options)).rejects.toThrow('401');
    expect((await fetch(`${url}/schema`, options)).status).toBe(401);
  }
  expect(await sessionsAt(url)).toBe(0);
  expect((await (await connect(url, bearing(token))).reset()).done).toBe(false);
});

test('a silent client loses its seat, and so does one that floods', async () => {
  const { url } = await another('--idle 3 --connections 1 --set reward.parts=tried=3');
  const silent = await connect(url);
  await silent.reset();
  await silent.step(dial('x'));
  expect((await silent.step({ type: 'finish' })).reward).toBe(3);
  await silent.reset();
  expect(await silent.closed).toBe(1008);
  await expect.poll(() => sessionsAt(url)).toBe(0);

  const flooding = await connect(server.url);
  for (let i = 0; i < 2000; i++) flooding.socket.send('{"type":"reset"}');
  expect(await flooding.closed).toBe(1008);
});

test.for([
  ['--host 0.0.0.0', 'Set REHEARSE_SERVER_TOKEN'],
  ['--host ::', 'Set REHEARSE_SERVER_TOKEN'],
  ['--host somewhere', '--host takes an IP address'],
  ['--origin *', '--origin takes'],
  ['--connections 0', '--connections takes'],
  ['--run nothing', 'holds no run'],
  ['--set reward.parts=f2=1', 'reward.parts names "f2"'],
  ['--port TAKEN', 'another program is using it'],
])('%s is refused', ([flags, reason]) => {
  const { status, stderr } = programIn(home).attempt(
    `serve ${OWN} ${flags.replace('TAKEN', new URL(server.url).port)}`,
  );
  expect([status, stderr]).toEqual([2, expect.stringContaining(reason)]);
});

test('an environment on another server is not served again', () => {
  const { status, stderr } = programIn(home).attempt(`serve --env ${server.url} --port 0`);
  expect([status, stderr]).toEqual([2, expect.stringContaining('already has a server')]);
});

test('our own client trains on it, and such a run is not exported for TRL', () => {
  const { run, attempt } = programIn(home);
  const sizes = '--set tasksPerStep=2 --set groupSize=2 --set rollout.maxTurnTokens=4 --set rollout.maxTurns=2';
  const events = run(
    `train --env ${server.url} --model bundled:search-v1 --workers 1 --steps 1 --out client ${sizes} --set eval.every=0 --set eval.test=false`,
  );
  expect(events.find(({ event }) => event === 'step').metrics.faults).toBe(0);
  const { status, stderr } = attempt('export --run client --format trl --out cluster');
  expect([status, stderr]).toEqual([2, expect.stringContaining('used another server')]);
});
