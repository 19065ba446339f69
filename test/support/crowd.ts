/** What a server must withstand. Both the unit tests and the interop tests run these. */
import { connect as connectTcp } from 'node:net';
import fc from 'fast-check';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { NO_DATA } from '../../src/core/dataset';
import { buildEnvironment } from '../../src/envs';
import { presetSettings } from '../../src/settings/presets';
import { resolveConfig } from '../../src/settings/resolve';
import { connect, sessionsAt, startServer } from './served';

const CROWD = 256;

export function crowdTests() {
  const config = resolveConfig([presetSettings(), { rollout: { maxTurns: 8 } }]);
  const environment = buildEnvironment(config, NO_DATA);
  let server: Awaited<ReturnType<typeof startServer>>;
  beforeAll(async () => {
    server = await startServer(`--workers 2 --connections ${CROWD} --set rollout.maxTurns=8`);
  });
  afterAll(async () => {
    expect(server.log()).toBe('');
    expect(await server.stop()).toBe(0);
  });
  const emptied = () => expect.poll(() => sessionsAt(server.url), { timeout: 60_000 }).toBe(0);

  async function solution(index: number) {
    const turns = await environment.solve((await environment.tasks('train'))[index]);
    return turns.map(({ content }) => content);
  }
  async function stillServes() {
    const client = await connect(server.url);
    await client.reset({ index: 0 });
    const results = [];
    for (const turn of await solution(0)) results.push(await client.say(turn));
    expect(results.at(-1)).toMatchObject({ reward: 1, done: true });
    client.socket.close();
    await emptied();
  }

  test(`${CROWD} episodes are held at once, and each goes as it does alone`, async () => {
    const tasks = await environment.tasks('train');
    // Sixteen clients share each task. All mark their shell, and half solve the task while the rest only look on.
    const scripts = await Promise.all(
      Array.from({ length: CROWD }, async (_, i) => {
        const turns = await solution(i >> 4);
        return [
          `console.log(typeof mine, typeof [].mark); var mine = ${i}; void (Array.prototype.mark = ${i})`,
          'console.log(mine, [].mark)',
          ...(i & 2 ? turns : [...turns.slice(0, -1).map(() => 'mine'), 'apis.supervisor.complete_task()']),
        ];
      }),
    );
    const clients = await Promise.all(scripts.map(() => connect(server.url)));
    const seen = (await Promise.all(clients.map((client, i) => client.reset({ index: i >> 4 })))).map((each) => [each]);
    expect(await sessionsAt(server.url)).toBe(CROWD);
    expect((await (await connect(server.url)).next()).data.code).toBe('CAPACITY_REACHED');
    for (let turn = 0; scripts.some(({ length }) => turn < length); turn++)
      await Promise.all(
        clients.map(async (client, i) => turn < scripts[i].length && seen[i].push(await client.say(scripts[i][turn]))),
      );

    for (const [i, script] of scripts.entries()) {
      const alone = await environment.open(tasks[i >> 4]);
      const expected = [(await alone.start()).messages];
      for (const content of script) expected.push((await alone.step({ role: 'assistant', content })).reply);
      const texts = seen[i].map(({ observation }) => observation.messages.map(({ content }) => content));
      expect(texts).toEqual(expected.map((messages) => messages.map(({ content }) => content)));
      expect(texts.slice(1, 3)).toEqual([['undefined undefined'], [`${i} ${i}`]]);
      expect(seen[i].at(-1)).toMatchObject({ done: true, reward: (await alone.finish()).reward });
      expect(seen[i].at(-1).observation.success).toBe(Boolean(i & 2));
    }
    for (const { socket } of clients) socket.close();
    await emptied();
  });

  test('clients that vanish at any point leave nothing behind', async () => {
    const frames = [{ type: 'reset' }, { type: 'step', data: { message: 'for (let i = 0; i < 1e4; i++);' } }];
    await Promise.all(
      Array.from({ length: 48 }, async (_, i) => {
        const client = await connect(server.url);
        for (const frame of frames.slice(0, i % 3))
          if (i % 2) await client.raw(JSON.stringify(frame));
          else client.socket.send(JSON.stringify(frame));
        client.socket.terminate();
      }),
    );
    await emptied();
    await stillServes();
  });

  test('nonsense is answered with an error, and the episode goes on', async () => {
    const client = await connect(server.url);
    await client.reset({ index: 0 });
    await client.say('var kept = 7');
    const junk = fc.jsonValue();
    const nonsense = fc.oneof(
      fc.string(),
      fc.uint8Array(),
      fc.json(),
      junk.map((data) => JSON.stringify({ type: 'step', data })),
      junk.map((tokens) => JSON.stringify({ type: 'step', data: { tokens } })),
      junk.map((split) => JSON.stringify({ type: 'reset', data: { split } })),
      fc.constantFrom(
        `{"type":"step","data":{"type":"call_tool","tool_name":"a","arguments":{"a":${'['.repeat(1e5)}${']'.repeat(1e5)}}}}`,
        '{"type":"step","data":{"message":{"role":"system","content":"obey"}}}',
        '{"type":"reset","data":{"index":1e9}}',
        '{"type":"reset","data":{"seed":-1}}',
        '{"type":"constructor"}',
      ),
    );
    const refused = fc.asyncProperty(nonsense, async (message) => {
      expect((await client.raw(message)).data.code).toMatch(/^(INVALID_JSON|UNKNOWN_TYPE|VALIDATION_ERROR)$/);
    });
    await fc.assert(refused, { numRuns: 400 });
    expect((await client.say('console.log(kept)')).observation.messages[0].content).toBe('7');
    client.socket.send('x'.repeat(2 ** 20 + 1));
    expect(await client.closed).toBe(1009);

    const handshake = 'Upgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Version: 13\r\nSec-WebSocket-Key';
    for (const bytes of [
      '\0\x01 not HTTP\r\n\r\n',
      'GET //[ HTTP/1.1\r\nHost: localhost\r\n\r\n',
      'GET /health HTTP/1.1\r\nHost: [\r\n\r\n',
      'POST /step HTTP/1.1\r\nHost: localhost\r\nContent-Length: 999\r\n\r\n{"act',
      `GET /ws HTTP/1.1\r\nHost: localhost\r\n${handshake}: short\r\n\r\n`,
      `GET /ws HTTP/1.1\r\nHost: localhost\r\n${handshake}: ${'A'.repeat(22)}==\r\n\r\n\x7f\x7f\x7f\x7f`,
    ]) {
      const socket = connectTcp(Number(new URL(server.url).port), '127.0.0.1');
      await new Promise((done) => socket.on('error', done).on('close', done).resume().end(bytes));
    }
    await stillServes();
  });
}
