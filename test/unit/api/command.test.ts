/** `rehearse api` on a stored run of the bundled search model, used by real clients and compared with `eval`. */
import { cpSync, mkdtempSync, rmSync } from 'node:fs';
import { get } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { generateText, stepCountIs, streamText, tool } from 'ai';
import OpenAI from 'openai';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { z } from 'zod';
import { programIn } from '../../support/program';
import { startServer } from '../../support/served';

const home = mkdtempSync(join(tmpdir(), 'rehearse-api-'));
const start = (flags = '', env = {}) =>
  startServer(`--run mine --backend simd ${flags}`, { command: 'api', cwd: home, env });

let server: Awaited<ReturnType<typeof start>>;
let client: OpenAI;
/** What `eval` played: the question, each turn as the model wrote it, and the replies between them. */
let episodes: { question: string; turns: string[]; replies: string[] }[];
let twoHops: (typeof episodes)[number];

beforeAll(async () => {
  cpSync('test/fixtures/formats/v1/run', join(home, 'mine'), { recursive: true });
  const events = programIn(home).run('eval --run mine --backend simd --episodes --workers 1 --set eval.testTasks=32');
  episodes = events
    .find(({ event }) => event === 'episodes')
    .episodes.map(({ messages }) => {
      const said = (by: string) => messages.filter(({ role }) => role === by).map(({ content }) => content);
      return { question: said('user')[0], turns: said('assistant'), replies: said('tool') };
    });
  twoHops = episodes.find(({ turns }) => turns.length === 3);
  server = await start('--origin http://localhost:5173');
  client = new OpenAI({ baseURL: server.url, apiKey: 'none', maxRetries: 0 });
});
afterAll(async () => {
  await server.stop();
  rmSync(home, { recursive: true });
});

/** The loop of OpenAI's guide, with the tool's replies of `eval`. */
async function play({ question, turns, replies }, stream = false) {
  const messages: OpenAI.ChatCompletionMessageParam[] = [{ role: 'user', content: question }];
  const written: string[] = [];
  while (written.length < turns.length) {
    const body = { model: 'mine', messages };
    const { completions } = client.chat;
    const { choices } = await (stream ? completions.stream(body).finalChatCompletion() : completions.create(body));
    const [{ message, finish_reason }] = choices;
    if (finish_reason !== 'tool_calls') return [...written, message.content];
    const [{ id, function: called }] = message.tool_calls;
    messages.push(message, { role: 'tool', tool_call_id: id, content: replies[written.length] });
    written.push(`${message.content ?? ''}<${called.name}>${JSON.parse(called.arguments).query}</${called.name}>`);
  }
  return written;
}

/** A search tool that gives the replies of `twoHops`, and keeps the calls that it gets. */
function searching() {
  const calls: string[] = [];
  return { calls, search: ({ query }) => twoHops.replies[calls.push(`<search>${query}</search>`) - 1] };
}

test('it says where it is, and lists the run as its model', async () => {
  expect(server.event).toMatchObject({
    event: 'api',
    url: expect.stringMatching(/^http:\/\/127.0.0.1:\d+\/v1$/),
    step: 2,
  });
  expect((await client.models.list()).data).toEqual([await client.models.retrieve('mine')]);
  await expect(client.models.retrieve('other')).rejects.toMatchObject({ status: 404, code: 'model_not_found' });
});

test.for([false, true])('given only a question, openai gets the turns of eval (streamed: %s)', async (stream) => {
  expect(await play(twoHops, stream)).toEqual(twoHops.turns);
});

test.for([false, true])('openai’s runTools completes a loop with its own tool (streamed: %s)', async (stream) => {
  const { calls, search } = searching();
  const parameters = { type: 'object', properties: { query: { type: 'string' } }, required: ['query'] };
  const own = { name: 'search', description: 'Find passages.', parameters, parse: JSON.parse, function: search };
  const runner = client.chat.completions.runTools({
    model: 'mine',
    stream,
    messages: [{ role: 'user', content: twoHops.question }],
    tools: [{ type: 'function', function: own }],
  });
  const answer = await runner.finalContent();
  expect([...calls, answer]).toEqual(twoHops.turns);
});

test.for([false, true])('the AI SDK completes a loop with its own tool (streamed: %s)', async (stream) => {
  const { calls, search } = searching();
  const job = {
    model: createOpenAICompatible({ name: 'rehearse', baseURL: server.url, includeUsage: true })('mine'),
    prompt: twoHops.question,
    tools: {
      search: tool({ description: 'Find passages.', inputSchema: z.object({ query: z.string() }), execute: search }),
    },
    stopWhen: stepCountIs(4),
  };
  const result = stream ? streamText(job) : await generateText(job);
  const answer = await result.text;
  expect([...calls, answer]).toEqual(twoHops.turns);
  expect(await result.finishReason).toBe('stop');
  expect((await result.totalUsage).outputTokens).toBeGreaterThan(3);
});

test('32 conversations at once get the turns that they get alone, which are those of eval', async () => {
  expect(new Set(episodes.map(({ question }) => question)).size).toBe(32);
  const together = await Promise.all(episodes.map((episode, index) => play(episode, index % 2 === 0)));
  const alone = [];
  for (const episode of episodes) alone.push(await play(episode));
  expect(together).toEqual(alone);
  expect(alone).toEqual(episodes.map(({ turns }) => turns));
});

test('a seed repeats a sample, and without one samples differ', async () => {
  const sample = async (seed?: number) => {
    const messages = [{ role: 'user', content: 'Tell me anything' }];
    const { choices } = await client.chat.completions.create({
      model: 'mine',
      messages,
      temperature: 2,
      seed,
      tools: [],
    });
    return choices[0].message.content;
  };
  const kinds = async (seeds: unknown[]) => new Set(await Promise.all(seeds.map(sample))).size;
  expect(await kinds([-(2 ** 60), -(2 ** 60), -(2 ** 60)])).toBe(1);
  expect(await kinds([1, 2, 3, 4, 5, 6])).toBeGreaterThan(1);
  expect(await kinds(Array.from({ length: 16 }))).toBeGreaterThan(1);
});

test('it refuses foreign origins and foreign names, and lets an allowed page send its headers', async () => {
  const models = `${server.url}/models`;
  const foreign = await fetch(models, { headers: { origin: 'https://site.example' } });
  expect([foreign.status, (await foreign.json()).error.message]).toEqual([403, expect.stringContaining('--origin')]);
  const { statusCode } = await new Promise((done) => get(models, { headers: { host: 'site.example' } }, done));
  expect(statusCode).toBe(403);
  const [origin, wanted] = ['http://localhost:5173', 'authorization,x-stainless-lang'];
  const { headers } = await fetch(`${server.url}/chat/completions`, {
    method: 'OPTIONS',
    headers: { origin, 'access-control-request-headers': wanted },
  });
  expect(['origin', 'headers'].map((name) => headers.get(`access-control-allow-${name}`))).toEqual([origin, wanted]);
});

test('with a token it takes that as the key, serves the step that is named, and ends cleanly on a signal', async () => {
  const token = 'made-up-for-this-test';
  const other = await start('--step 1', { REHEARSE_SERVER_TOKEN: token });
  onTestFinished(async () => void (await other.stop()));
  expect(other.event.step).toBe(1);
  const list = (apiKey: string) => new OpenAI({ baseURL: other.url, apiKey }).models.list();
  await expect(list(`${token}x`)).rejects.toMatchObject({ status: 401, code: 'invalid_api_key' });
  expect((await list(token)).data).toHaveLength(1);
  expect([await other.stop(), other.log()]).toEqual([0, '']);
});

test.for([
  ['--run mine --host 0.0.0.0', 'Set REHEARSE_SERVER_TOKEN'],
  ['--run nothing', 'holds no run'],
  ['--step 1', '--step needs a run'],
  ['--run mine --port TAKEN', 'another program is using it'],
])('%s is refused', ([flags, reason]) => {
  const { status, stderr } = programIn(home).attempt(`api ${flags.replace('TAKEN', new URL(server.url).port)}`);
  expect([status, stderr]).toEqual([2, expect.stringContaining(reason)]);
});
