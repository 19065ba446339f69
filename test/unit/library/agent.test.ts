import { afterAll, beforeAll, expect, test } from 'vitest';
import { NO_DATA } from '../../../src/core/dataset';
import { libraryOn } from '../../../src/library/client';
import { service } from '../../../src/library/service';
import type { Agent } from '../../../src/library/types';
import { bundledPlatform } from '../../support/agent';

const home = { platform: bundledPlatform, read: async (config) => ({ config, dataset: NO_DATA }) };
const warnings = [];
let agent: Agent;
beforeAll(async () => {
  const { loadAgent } = libraryOn((hear) => {
    // A child process's `send` returns true.
    const api = service(home, (event) => hear(structuredClone(event)) ?? true);
    return { call: (work) => work(api), close() {} };
  });
  agent = await loadAgent({ preset: 'search', onEvent: (event) => event.event === 'warning' && warnings.push(event) });
});
afterAll(() => expect(warnings).toEqual([]));

const QUESTION = 'Where does Keshik live?';
const search = ({ query }) => `${query}: ${query} lives in Olmford and was born in 1714.\nQuestion: ${QUESTION}`;

test('it runs the loop with her functions and the job’s own system message and tools', async () => {
  const [pieces, heard] = [[], []];
  const listeners = { onText: (piece) => pieces.push(piece), onMessage: (message) => heard.push(message) };
  const { messages, stop, answer } = await agent.run(QUESTION, { functions: { search }, ...listeners });
  expect([stop, answer]).toEqual(['answer', expect.stringContaining('Olmford')]);
  expect(messages[0]).toEqual({ role: 'system', content: (await agent.spec()).system });
  expect(heard).toEqual(messages.slice(2));
  expect(pieces.join('')).toBe(answer);
});

test('without functions it hands back its calls, and goes on from her replies', async () => {
  const { messages, stop, toolCalls } = await agent.run(QUESTION);
  expect([stop, toolCalls]).toEqual(['calls', [{ name: 'search', arguments: { query: 'Keshik' } }]]);
  const replied = await agent.run([...messages, { role: 'tool', content: search(toolCalls[0].arguments) }]);
  expect(replied).toEqual(await agent.run(QUESTION, { functions: { search } }));
});

test('the model reads what a function throws', async () => {
  const functions = { search: () => Promise.reject(new Error('no index')) };
  const { messages } = await agent.run(QUESTION, { functions, maxTurns: 1 });
  expect(messages.at(-1)).toEqual({ role: 'tool', content: 'Error: no index', isError: true });
});

test('a signal or a listener that throws ends one request, even within a function, and the agent goes on', async () => {
  const stopping = new AbortController();
  let told: AbortSignal;
  function hangs(_, { signal }) {
    told = signal;
    stopping.abort(new Error('enough'));
    return new Promise(() => {});
  }
  await expect(agent.run(QUESTION, { functions: { search: hangs }, signal: stopping.signal })).rejects.toThrow(
    'enough',
  );
  expect(told.aborted).toBe(true);
  const onText = () => {
    throw new Error('mine');
  };
  await expect(agent.reply([{ role: 'user', content: QUESTION }], { onText })).rejects.toThrow('mine');
  expect((await agent.run(QUESTION)).stop).toBe('calls');
});

test.each([
  [QUESTION, { functions: { find: search } }, 'no tool of that name. The tools are: search'],
  [QUESTION, { functions: { search: 'yes' } }, 'must be a function'],
  [QUESTION, { tools: { search } }, 'as options.functions'],
  [QUESTION, { turns: 2 }, 'no option "turns"'],
  [' ', {}, 'the message is empty'],
])('run refuses %j with %j', async (input, options, cause) => {
  await expect(agent.run(input, options)).rejects.toMatchObject({
    name: 'InputError',
    message: expect.stringContaining(cause),
  });
});
