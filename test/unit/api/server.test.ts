/** What the model reads of a request, what a client gets of a turn, and the queue. */
import { expect, test } from 'vitest';
import { FIND, SYSTEM, scriptedApi } from './scripted';

const user = (content) => ({ role: 'user', content });
const OPENING = [{ role: 'system', content: SYSTEM }, user('Question: Hello')];
const tagged = (args: string) => `<tool_call>\n{"name": "find", "arguments": ${args}}\n</tool_call>`;
const CALL = tagged('{"query": "mill"}');
const called = (query: string) => ({
  id: expect.stringMatching(/^call_\w+$/),
  type: 'function',
  function: expect.objectContaining({ name: 'find', arguments: JSON.stringify({ query }) }),
});
const calling = (...ids: string[]) => ({
  role: 'assistant',
  content: null,
  tool_calls: ids.map((id) => ({ id, type: 'function', function: { name: 'find', arguments: `{"query": "${id}"}` } })),
});
const answering = (id: string, content = id) => ({ role: 'tool', tool_call_id: id, content });

/** Has the model write `turns` for a plain request and for a streamed one, which must agree. */
async function bothWays(api, turns: string | string[], fields = {}) {
  api.say(...[turns].flat());
  const { choices, usage } = await api.ask(fields);
  api.say(...[turns].flat());
  const streamed = await api.stream({ ...fields, stream_options: { include_usage: true } });
  const [{ message, finish_reason }] = choices;
  const calls = ({ tool_calls }) => tool_calls?.map((call) => [call.function.name, call.function.arguments]);
  expect(streamed.pieces.join('')).toBe(message.content ?? '');
  expect(calls(streamed.choices[0].message)).toEqual(calls(message));
  expect(streamed.choices[0].message.malformed_call).toEqual(message.malformed_call);
  expect([streamed.choices[0].finish_reason, streamed.usage]).toEqual([finish_reason, usage]);
  return { ...message, finish_reason, usage, pieces: streamed.pieces, chunks: streamed.chunks };
}

test('the job gives the system message, the tools and the wording, unless the client has its own', async () => {
  const { ask, prompt, chat } = await scriptedApi();
  const { usage, model } = await ask();
  expect(prompt()).toEqual([...chat.begin(OPENING, [FIND])]);
  expect(usage).toEqual({ prompt_tokens: prompt().length, completion_tokens: 1, total_tokens: prompt().length + 1 });
  expect(model).toBe('tiny/agent');

  const other = { ...FIND, name: 'seek' };
  const parts = ['One', 'Two'].map((text) => ({ type: 'text', text }));
  const messages = [{ role: 'developer', content: 'Be brief.' }, user(parts)];
  await ask({ messages, tools: [{ type: 'function', function: { ...other, strict: false } }] });
  expect(prompt()).toEqual([...chat.begin([{ role: 'system', content: 'Be brief.' }, user('One\nTwo')], [other])]);
  const generated = { $schema: 'http://json-schema.org/draft-07/schema#', additionalProperties: false };
  await ask({ tools: [{ type: 'function', function: { ...FIND, parameters: { ...generated, ...FIND.parameters } } }] });
  expect(prompt()).toEqual([...chat.begin(OPENING, [FIND])]);
  await ask({ tools: [] });
  expect(prompt()).toEqual([...chat.begin(OPENING)]);
});

test('history is appended as in training: replies in the order of their calls, and cut to the limit', async () => {
  const { ask, prompt, chat, warnings } = await scriptedApi();
  const long = 'word '.repeat(200);
  await ask({ messages: [user('Hello'), calling('a', 'b'), answering('b', long), answering('a')] });
  const toolCalls = ['a', 'b'].map((query) => ({ name: 'find', arguments: { query } }));
  const turn = chat.write({ role: 'assistant', content: '', toolCalls }, [FIND]);
  const replies = ['a', chat.clip(long, 24)].map((content) => ({ role: 'tool', content }));
  expect(prompt()).toEqual([...chat.begin(OPENING, [FIND]), ...turn, ...chat.extend(turn, replies)]);
  expect(warnings).toEqual([expect.stringContaining('rollout.maxReplyTokens')]);
});

test('arguments that were written as a string come as an object, and the model reads its own spelling again', async () => {
  const api = await scriptedApi();
  const spelled = tagged(JSON.stringify('{"query":  "mill"}'));
  const { tool_calls, content, finish_reason } = await bothWays(api, spelled);
  expect([content, tool_calls, finish_reason]).toEqual([null, [called('mill')], 'tool_calls']);
  const readsAfter = async (call) => {
    await api.ask({ messages: [user('Hello'), { role: 'assistant', tool_calls: [call] }, answering(call.id)] });
    return api.chat.decode(api.prompt());
  };
  const [call] = tool_calls;
  expect(await readsAfter(call)).toContain(spelled);
  expect(await readsAfter({ ...call, id: 'another' })).toContain(CALL);
  const changed = { ...call, function: { name: 'find', arguments: '{"query":"dam"}' } };
  expect(await readsAfter(changed)).toContain(tagged('{"query": "dam"}'));
});

test.for([
  ['tagged', `I will look.\n${CALL}`, 'I will look.'],
  ['chatml', 'I will look.\n<find>mill</find>', 'I will look.'],
  ['bare', '{"name": "find", "parameters": {"query": "mill"}}', null],
])('in the format %s, no markup is content, wherever the turn is cut', async ([format, turn, content]) => {
  const api = await scriptedApi(format);
  expect(await bothWays(api, turn)).toMatchObject({ content, tool_calls: [called('mill')] });
  for (let max_tokens = 1; max_tokens <= api.tokensOf(turn).length; max_tokens++) {
    const cut = await bothWays(api, turn, { max_tokens });
    expect([cut.finish_reason, cut.usage.completion_tokens]).toEqual(['length', max_tokens]);
    expect(cut.content ?? '').not.toMatch(/[<{]/);
  }
});

test('a stream has whole characters, and text that looks like an event stays text', async () => {
  const api = await scriptedApi();
  const text = 'Né à 東京 🦊, a < b\n\ndata: [DONE]\n\n\u2028end <b>';
  const { content, pieces, chunks } = await bothWays(api, text);
  expect(content).toBe(text);
  expect(pieces.length).toBeGreaterThan(10);
  expect(chunks.map(({ usage }) => usage !== null).indexOf(true)).toBe(chunks.length - 1);
  expect(new Set(chunks.map(({ id }) => id)).size).toBe(1);
  expect((await bothWays(api, 'a🦊', { max_completion_tokens: 3 })).content).toBe('a');

  api.say(text);
  const raw = await (await api.ask({ stream: true }).asResponse()).text();
  expect(raw).toMatch(/^(data: \{.*\}\n\n)+data: \[DONE\]\n\n$/);
  expect(raw).not.toContain('usage');
});

test('a stop sequence ends the turn and is never sent, though a beginning of it is', async () => {
  const api = await scriptedApi();
  const text = 'one EN two END three four five six';
  const stopped = await bothWays(api, text, { stop: ['six', 'END'] });
  expect([stopped.content, stopped.finish_reason]).toEqual(['one EN two ', 'stop']);
  expect(stopped.usage.completion_tokens).toBe(api.tokensOf('one EN two END').length);
  expect((await bothWays(api, 'one EN', { stop: 'END' })).content).toBe('one EN');
  expect((await bothWays(api, 'one\ntwo', { stop: '\n' })).content).toBe('one');
  expect((await bothWays(api, CALL, { stop: 'mill' })).tool_calls).toEqual([called('mill')]);
});

test('tool_choice none gives no calls, and parallel_tool_calls false gives one', async () => {
  const api = await scriptedApi();
  const none = { tool_choice: 'none' };
  const answered = await bothWays(api, `A mill.\n${CALL} I have asked.`, none);
  expect([answered.content, answered.tool_calls, answered.finish_reason]).toEqual(['A mill.', undefined, 'stop']);
  expect(api.prompt()).toEqual([...api.chat.begin(OPENING, [FIND])]);
  expect((await bothWays(api, [`${CALL}}`, 'A dam.'], none)).content).toBe('A dam.');
  expect(api.prompt()).toEqual([...api.chat.begin(OPENING)]);
  for (const fields of [none, { tools: [] }]) {
    const stubborn = await bothWays(api, [CALL, CALL], fields);
    expect([stubborn.content, stubborn.tool_calls, stubborn.finish_reason]).toEqual(['', undefined, 'stop']);
  }

  const two = `${CALL}\n${tagged('{"query": "dam"}')}`;
  const { tool_calls } = await bothWays(api, two);
  expect(tool_calls).toEqual([called('mill'), called('dam')]);
  expect(tool_calls[0].id).not.toBe(tool_calls[1].id);
  expect((await bothWays(api, two, { parallel_tool_calls: false })).tool_calls).toEqual([called('mill')]);
});

test('a call that cannot be read has a field of its own, and can be answered as in training', async () => {
  const api = await scriptedApi();
  const text = `Wait.\n${tagged('{"query": mill}')}`;
  const { content, tool_calls, malformed_call } = await bothWays(api, text);
  expect([content, tool_calls]).toEqual(['Wait.', undefined]);
  expect(malformed_call).toEqual({ text, reason: 'The tool call is not one valid JSON object.' });
  const reply = { role: 'tool', content: 'Error.' };
  await api.ask({ messages: [user('Hello'), { role: 'assistant', content, malformed_call }, reply] });
  const turn = Int32Array.of(...api.tokensOf(text), api.chat.stopTokens[0]);
  expect(api.prompt()).toEqual([...api.chat.begin(OPENING, [FIND]), ...turn, ...api.chat.extend(turn, [reply])]);
});

test('reasoning comes apart from the content, and before it', async () => {
  const api = await scriptedApi('thinking', { thinking: true });
  const { content, reasoning_content, chunks } = await bothWays(api, '<think>\nHm, a mill.\n</think>\n\nA mill.');
  expect([reasoning_content, content]).toEqual(['Hm, a mill.', 'A mill.']);
  expect(chunks[1].choices[0].delta).toEqual({ reasoning_content });
});

test('what frameworks add to messages and tools is taken, and the server warns once of each kind', async () => {
  const { ask, prompt, warnings } = await scriptedApi();
  await ask({ messages: [user('Hello'), calling('a'), answering('a')] });
  const plain = prompt();
  const messages = [
    { ...user('Hello'), name: 'me' },
    { ...calling('a'), name: 'finder', annotations: [], provider_specific_fields: { refusal: null } },
    answering('a'),
  ];
  await ask({ messages, tools: [{ type: 'function', function: { ...FIND, strict: true } }], store: true });
  expect(prompt()).toEqual(plain);
  expect(warnings.map((warning) => /"(\w+)"/.exec(warning)[1])).toEqual(['name', 'provider_specific_fields', 'strict']);
});

test('what cannot be honoured is refused by name, and what changes nothing is taken', async () => {
  const { ask, url, client } = await scriptedApi();
  const neutral = { n: 1, top_p: 0.5, logprobs: false, presence_penalty: 0, logit_bias: {}, user: 'me', audio: null };
  await ask({ ...neutral, response_format: { type: 'text' }, stop: [], max_tokens: null });
  const said = { role: 'assistant', content: 'Yes.', refusal: null, annotations: [], tool_calls: null };
  await ask({ messages: [user('Hello'), said, user('Why?')] });
  const tool = { type: 'function', function: FIND };
  const refused = [
    [{ n: 2 }, 'n'],
    [{ logprobs: true }, 'logprobs'],
    [{ frequency_penalty: 1 }, 'frequency_penalty'],
    [{ response_format: { type: 'json_object' } }, 'response_format'],
    [{ max_token: 5 }, 'max_token'],
    [{ constructor: 5 }, 'constructor'],
    [{ max_tokens: 0 }, 'max_tokens'],
    [{ temperature: '1' }, 'temperature'],
    [{ temperature: 1, top_p: 0.9 }, 'top_p'],
    [{ seed: 0.5 }, 'seed'],
    [{ stop: '' }, 'stop'],
    [{ tool_choice: 'required' }, 'tool_choice'],
    [{ tool_choice: { type: 'function', function: { name: 'find' } } }, 'tool_choice'],
    [{ tools: [{ type: 'custom', custom: { name: 'find' } }] }, 'tools'],
    [{ tools: [tool, tool] }, 'tools'],
    [{ messages: [] }, 'messages'],
    [{ messages: undefined }, 'messages'],
    [{ messages: [{ role: 'user' }] }, 'messages'],
    [{ messages: [{ role: 'narrator', content: 'Hello' }] }, 'messages'],
    [{ messages: [user([{ type: 'image_url', image_url: { url: 'data:,' } }])] }, 'messages'],
    [{ messages: [user('Hello'), calling('a'), answering('b')] }, 'messages'],
    [{ messages: [user('Hello'), calling('a', 'b'), answering('a'), user('Go on')] }, 'messages'],
    [{ messages: [user('Hello'), said] }, null],
  ];
  for (const [fields, param] of refused)
    await expect(ask(fields), JSON.stringify(fields)).rejects.toMatchObject({
      status: 400,
      type: 'invalid_request_error',
      param,
    });
  for (const words of [2000, 200_000])
    for (const stream of [false, true])
      await expect(ask({ stream, messages: [user('word '.repeat(words))] })).rejects.toMatchObject({
        status: 400,
        code: 'context_length_exceeded',
        message: expect.stringMatching(words === 2000 ? /take \d+ tokens/ : /take over 2048 tokens/),
      });

  const post = (path: string, body: string) => fetch(url + path, { method: 'POST', body });
  const replies = await Promise.all([
    ...['{', '[]', `"${'x'.repeat(2 ** 20)}"`].map((body) => post('/chat/completions', body)),
    post('/embeddings', '{}'),
    fetch(`${url}/chat/completions`),
  ]);
  expect(replies.map(({ status }) => status)).toEqual([400, 400, 413, 404, 405]);
  for (const reply of replies)
    expect(Object.keys((await reply.json()).error)).toEqual(['message', 'type', 'param', 'code']);
  expect((await client.models.retrieve('tiny/agent')).id).toBe('tiny/agent');
});

/** Makes the model's next turn a long one, which stands still before its first token until it is let go. */
function held({ say, script }) {
  say('word '.repeat(30));
  let letGo: () => void;
  const [first] = script;
  script[0] = new Promise((done) => {
    letGo = () => done(first);
  });
  return letGo;
}
const requestsAt = async ({ url }) => (await (await fetch(new URL('/health', url))).json()).active_requests;

test.for([false, true])(
  'a full queue gets a 429, and a client that leaves frees its row (streamed: %s)',
  async (stream) => {
    const api = await scriptedApi('tagged', { connections: 2 });
    const letGo = held(api);
    const leaving = new AbortController();
    for (let i = 0; i < 2; i++) api.ask({ stream }, { signal: leaving.signal }).catch(() => {});
    await expect.poll(() => requestsAt(api)).toBe(2);
    await expect(api.ask()).rejects.toMatchObject({ status: 429, type: 'rate_limit_error' });
    leaving.abort();
    await expect.poll(() => requestsAt(api)).toBe(0);
    api.say('Next.');
    letGo();
    // The model has one row. Had either request kept it, that one would have drawn these tokens.
    expect((await api.ask()).choices[0].message.content).toBe('Next.');
    expect(api.faults).toEqual([]);
  },
);

test('a fault is a 500 whose cause only the log has, and the server goes on', async () => {
  const api = await scriptedApi();
  for (const send of [api.ask, api.stream]) {
    api.draw.mockRejectedValueOnce(new Error('secret'));
    const error = await send().catch((thrown) => thrown);
    expect([error.type, error.message]).toEqual(['server_error', expect.not.stringContaining('secret')]);
  }
  expect(api.faults.map(({ message }) => message)).toEqual(['secret', 'secret']);
  expect((await bothWays(api, 'Fine.')).content).toBe('Fine.');
});

test('when it closes, requests that are under way are told so', async () => {
  const api = await scriptedApi();
  const letGo = held(api);
  const failures = [api.ask(), api.stream()].map((reply) => reply.catch((error) => error));
  await expect.poll(() => requestsAt(api)).toBe(2);
  await api.close();
  letGo();
  const message = expect.stringContaining('shutting down');
  expect(await Promise.all(failures)).toMatchObject([{ status: 503, message }, { message }]);
});
