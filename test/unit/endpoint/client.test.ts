import { setTimeout as delay } from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { EndpointClient } from '../../../src/endpoint/client';
import { resolveConfig } from '../../../src/settings/resolve';
import { calls, FAILED_CALL, fails, KEY, mockEndpoint, says } from '../../support/mock-endpoint';

const HELLO = { messages: [{ role: 'user' as const, content: 'hello' }] };
const never = new AbortController().signal;
const clientOf = (mock, settings = {}, patience = {}, key = KEY) =>
  new EndpointClient({ ...mock.settings, ...settings }, key, { backoffMs: 1, ...patience });
const failure = (client, signal = never) => client.complete(HELLO, signal).catch((error) => error);
const several = (client, length) => Promise.all(Array.from({ length }, () => failure(client)));

test('sends tools, pairs replies with their calls, and reads a call', async () => {
  const mock = await mockEndpoint(() => calls('search', '{"query": "mill"}'));
  const tool = { name: 'search', description: 'Find.', parameters: { type: 'object' } };
  const toolCalls = [1, 2].map((n) => ({ name: 'search', arguments: { n } }));
  const replies = ['one', 'two'].map((content) => ({ role: 'tool' as const, content }));
  const messages = [...HELLO.messages, { role: 'assistant' as const, content: '', toolCalls }, ...replies];
  const client = clientOf(mock, { url: `${mock.url}/chat/completions/` }, {}, ` ${KEY}\n`);
  const { echo: _, ...turn } = await client.complete({ messages, tools: [tool] }, never);
  expect(turn).toEqual({
    role: 'assistant',
    content: '',
    toolCalls: [{ name: 'search', arguments: { query: 'mill' } }],
  });
  expect(mock.requests[0].body.tools).toEqual([{ type: 'function', function: tool }]);
});

test('keeps to the limits on requests', async () => {
  const slow = await mockEndpoint(() => delay(40, says('hi')));
  await several(clientOf(slow, { concurrency: 2 }), 6);
  expect(slow.load.most).toBe(2);
  const quick = await mockEndpoint(() => says('hi'));
  const start = performance.now();
  await several(clientOf(quick, { requestsPerMinute: 1200 }), 4);
  for (const [i, { at }] of quick.requests.entries()) expect(at - start).toBeGreaterThanOrEqual(50 * i);
});

test.each([{ 'Retry-After': '0.2' }, { 'retry-after-ms': '200' }])('waits as %o asks', async (headers) => {
  const mock = await mockEndpoint((_, number) => (number === 0 ? fails(429, 'slow down', headers) : says('hi')));
  expect((await clientOf(mock).complete(HELLO, never)).content).toBe('hi');
  expect(mock.requests[1].at - mock.requests[0].at).toBeGreaterThanOrEqual(200);
});

test.each([
  ['a server error', () => fails(503, `down for ${KEY}`), /503 \(down for \[key\]\)/, 3],
  ['silence', () => new Promise(() => {}), /did not answer within/, 3],
  ['a request that is too long', () => fails(400, 'too many tokens'), /too many tokens/, 1],
  ['a context that is full', () => fails(400, 'This context length is not supported'), /context length/, 1],
  ...['error', 'aborted', 'insufficient_system_resource'].map((reason) => [
    `half a reply that ends in ${reason}`,
    () => says('The ans', reason),
    new RegExp(`broke off: ${reason}`),
    3,
  ]),
  [
    'an error inside a choice',
    () => ({ body: { choices: [{ message: { content: 'The ans' }, error: { message: `lost ${KEY}` } }] } }),
    /200 \(lost \[key\]\)/,
    3,
  ],
  ['an error beside a choice', () => ({ body: { ...says('The ans').body, error: { message: 'lost' } } }), /lost/, 3],
  ['a choice with no message', () => ({ body: { choices: [{ finish_reason: 'error' }] } }), /broke off/, 3],
  [
    'a flagged input',
    () => ({ status: 403, body: { error: { message: 'No', metadata: { reasons: ['violence'] } } } }),
    /moderation flagged/,
    1,
  ],
  ['a reply that was cut off', () => says('h', 'length'), /cut its reply off/, 1],
])('%s loses the one request, after bounded tries', async (name, respond, message, tries) => {
  const mock = await mockEndpoint(respond);
  const error = await failure(clientOf(mock, {}, { tries: 3, ...(name === 'silence' && { timeoutMs: 250 }) }));
  expect([error.name, error.message]).toEqual(['Error', expect.stringMatching(message)]);
  expect(mock.requests).toHaveLength(tries);
});

const LATER = { 'Retry-After': new Date(Date.now() + 3_600_000).toUTCString() };
test.each([
  [/refused the key.*REHEARSE_API_KEY/, { key: `${KEY}x` }],
  [/refused the key \(403/, { reply: fails(403) }],
  [/needs a key/, { key: '' }],
  [/endpoint\.model/, { model: 'other' }],
  [/endpoint\.url/, { path: '/more' }],
  [/not with a chat completion/, { reply: { body: '<html>' } }],
  [
    /not supported in.*endpoint\.extraBody/,
    { reply: fails(400, 'Tools with reasoning_effort are not supported in chat') },
  ],
  [/--enable-auto-tool-choice/, { reply: fails(400, '"auto" tool choice requires --enable-auto-tool-choice') }],
  [/--jinja/, { reply: fails(500, 'tools param requires --jinja flag') }],
  [/Bad schema/, { reply: { status: 400, body: { error: { message: 'Bad schema', param: 'tools[0].function' } } } }],
  [/top_k is too low/, { reply: fails(422, 'top_k is too low'), extraBody: '{"top_k": -2}' }],
  [/no credit/, { reply: fails(429, 'insufficient_quota') }],
  [/pause of \d+ minutes/, { reply: fails(429, 'slow down', LATER) }],
])('a mistake ends all requests, and says %s', async (message, { key = KEY, path = '', reply, ...settings }: never) => {
  const mock = await mockEndpoint(() => reply);
  const errors = await several(clientOf(mock, { ...settings, url: mock.url + path, concurrency: 1 }, {}, key), 3);
  for (const error of errors) {
    expect([error.name, error.message]).toEqual(['InputError', expect.stringMatching(message)]);
    expect(error.message).not.toContain(KEY);
  }
  expect(mock.requests).toHaveLength(1);
});

test('a server that keeps failing, or hangs up, is given up on', async () => {
  const mock = await mockEndpoint(() => fails(500));
  const errors = await several(clientOf(mock, { concurrency: 1 }, { tries: 1, losses: 3 }), 5);
  expect(errors.map(({ name }) => name)).toEqual(['Error', 'Error', 'InputError', 'InputError', 'InputError']);
  expect(mock.requests).toHaveLength(3);
  const rude = await mockEndpoint(() => says('hi'));
  rude.server
    .prependListener('request', ({ socket }) => socket.destroy())
    .removeListener('request', rude.server.listeners('request')[1] as never);
  expect(await failure(clientOf(rude))).toMatchObject({
    name: 'InputError',
    message: expect.stringMatching(/cannot be reached.*CORS/),
  });
});

test('follows no redirect, and does not quote a mangled key', async () => {
  const elsewhere = await mockEndpoint(() => says('hi'));
  const mock = await mockEndpoint(() => fails(307, '', { Location: `${elsewhere.url}/chat/completions` }));
  expect((await failure(clientOf(mock))).message).toContain('redirects');
  expect(elsewhere.requests).toEqual([]);
  expect(() => clientOf(mock, {}, {}, `${KEY}\n${KEY}`)).toThrow(/^The key has a space(?!.*sk-)/);
});

test('an abort ends a request under way, one in a pause, and those in line', async () => {
  const stop = new AbortController();
  const mock = await mockEndpoint((_, number) => {
    if (number === 1) return fails(429, 'slow down', { 'Retry-After': '100' });
    return new Promise(() => {});
  });
  const client = clientOf(mock, { concurrency: 2 });
  const errors = Promise.all([1, 2, 3].map(() => failure(client, stop.signal)));
  await expect.poll(() => mock.requests.length).toBe(2);
  stop.abort();
  expect((await errors).map(({ name }) => name)).toEqual(Array(3).fill('AbortError'));
});

test('does without a temperature that the model refuses, and drops its thinking', async () => {
  const mock = await mockEndpoint((body) =>
    'temperature' in body ? fails(400, 'no temperature') : says('<think>hm</think> hi'),
  );
  const client = clientOf(mock);
  for (const _ of [1, 2]) expect((await client.complete({ ...HELLO, temperature: 0 }, never)).content).toBe('hi');
  expect(mock.requests).toHaveLength(3);
});

test('does without a temperature that the provider behind a router refuses', async () => {
  const error = { message: 'Provider returned error', metadata: { raw: 'Temperature must be 1' } };
  const mock = await mockEndpoint((body) => ('temperature' in body ? { status: 400, body: { error } } : says('hi')));
  expect((await clientOf(mock).complete({ ...HELLO, temperature: 0 }, never)).content).toBe('hi');
});

test.each([
  ['a failed call', [FAILED_CALL]],
  ['a quoted input', [{ status: 400, body: { error: { message: 'Too long', input: 'the temperature' } } }]],
  ['a complaint that lasts without it', Array(2).fill(fails(400, 'Bad schema for get_temperature'))],
])('keeps the temperature after the word comes in %s', async (_name, replies) => {
  const mock = await mockEndpoint((_, number) => replies[number] ?? says('hi'));
  const client = clientOf(mock);
  for (const _ of [1, 2]) await client.complete({ ...HELLO, temperature: 0 }, never).catch(() => {});
  expect(mock.requests.slice(replies.length).map(({ body }) => body.temperature)).toEqual([0]);
});

test.each([
  ['Let me see.\n</think>\n\nCORRECT', {}, 'CORRECT'],
  ['\n<think>hm</think>End with </think>.', {}, 'End with </think>.'],
  ['Write <think>, then </think>.', {}, 'Write <think>, then </think>.'],
  ['End with </think>.', { reasoning_content: 'hm' }, 'End with </think>.'],
])('of %j with %j, the turn is %j', async (content, fields, turn) => {
  const mock = await mockEndpoint(() => ({ body: { choices: [{ message: { content, ...fields } }] } }));
  expect((await clientOf(mock).complete(HELLO, never)).content).toBe(turn);
});

test.each([
  [FAILED_CALL, FAILED_CALL.body.error.failed_generation],
  [{ body: { choices: [{ finish_reason: 'error', native_finish_reason: 'MALFORMED_FUNCTION_CALL' }] } }, ''],
  [fails(500, `error parsing tool call: raw='{"q": 1]', err=invalid character ']'`), '{"q": 1]'],
  [fails(500, 'Failed to parse input at pos 12: <tool_call>{'), '<tool_call>{'],
  [fails(500, 'Failed to parse tool call arguments as JSON: parse error'), ''],
  [fails(500, 'The model produced output that does not match the expected peg-native format'), ''],
])('a call that the provider cannot read is a malformed turn: %#', async (reply, content) => {
  const client = clientOf(await mockEndpoint(() => reply));
  expect(await client.complete(HELLO, never)).toEqual({ role: 'assistant', content, malformed: expect.any(String) });
  expect(client.takeUsage()).toMatchObject({ requests: 1, unreported: 1 });
});

test('allows a reply ten minutes, and does not take a slow server for an absent one', async () => {
  onTestFinished(() => void vi.restoreAllMocks());
  const client = clientOf(await mockEndpoint(() => says('hi')), {}, { tries: 1 });
  const timeout = vi.spyOn(AbortSignal, 'timeout');
  const cause = { code: 'UND_ERR_HEADERS_TIMEOUT' };
  vi.spyOn(globalThis, 'fetch').mockRejectedValue(new TypeError('fetch failed', { cause }));
  expect(await failure(client)).toMatchObject({ name: 'Error', message: expect.stringContaining('silent') });
  expect(timeout).toHaveBeenCalledWith(600_000);
});

test('endpoint.extraBody adds its fields to each request, given as text or as an object', async () => {
  const fields = { reasoning_effort: 'none', chat_template_kwargs: { enable_thinking: false } };
  const settingsOf = (extraBody) => resolveConfig([{ model: 'm', endpoint: { extraBody } }]).endpoint;
  const mock = await mockEndpoint(() => says('hi'));
  for (const given of [fields, JSON.stringify(fields)]) await clientOf(mock, settingsOf(given)).complete(HELLO, never);
  expect(mock.requests.map(({ body }) => body)).toMatchObject([fields, fields]);
  for (const wrong of ['effort=none', '[]', '{"stream": true}'])
    expect(() => settingsOf(wrong)).toThrow(/endpoint.extraBody.*Give a JSON object/);
});

test.each([
  ['stays level through an episode', [900, 900, 900], true, 1],
  ['grows through an episode', [900, 950, 1024], true, 0],
  ['is a context length for prompts of unlike lengths', [4096, 4096, 4096], false, 1],
  ['is equal by chance', [900, 900, 900], false, 0],
])('a count of prompt tokens that %s', async (_name, counts, oneEpisode, expected) => {
  const mock = await mockEndpoint((_, number) => ({
    body: { ...says('hi').body, usage: { prompt_tokens: counts[number], completion_tokens: 1 } },
  }));
  const warnings = [];
  const client = new EndpointClient(mock.settings, KEY, {}, (warning) => warnings.push(warning));
  const messages = [];
  for (const _ of counts) {
    messages.push(...HELLO.messages);
    const turn = await client.complete({ messages }, never);
    if (oneEpisode) messages.push(turn);
  }
  const warning = { code: 'prompt-cut', message: expect.stringContaining(`stopped growing at ${counts[0]}`) };
  expect(warnings).toMatchObject(Array(expected).fill(warning));
  expect(JSON.stringify(mock.requests.at(-1).body)).not.toContain('promptTokens');
});
