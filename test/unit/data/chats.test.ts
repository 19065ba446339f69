import { expect, test } from 'vitest';
import { createChatFormat } from '../../../src/chat';
import { exampleOf } from '../../../src/chat/example';
import { loadData } from '../../../src/data/load';
import { checkAllUsed } from '../../../src/settings/data-needs';
import { resolveConfig } from '../../../src/settings/resolve';
import { tinyChatFiles } from '../../support/tiny-chat';
import { file, lines, ROWS, read, refusal } from './files';
import { asStructs } from './parquet-writer';

const TOOL = {
  name: 'search',
  description: 'Find.',
  parameters: { type: 'object', properties: { query: { type: 'string' } } },
};
const user = { role: 'user', content: 'when' };
const answer = { role: 'assistant', content: '1871' };
const call = (args, id?) => ({ id, type: 'function', function: { name: 'search', arguments: args } });
const OPENAI = {
  messages: [
    { role: 'developer', content: 'Be brief.' },
    { role: 'user', content: [{ type: 'text', text: 'when' }] },
    { role: 'assistant', content: null, tool_calls: [call('{"query": "mill"}', 'a'), call('{"query": "rye"}', 'b')] },
    { role: 'tool', tool_call_id: 'b', content: 'Grain.' },
    { role: 'tool', tool_call_id: 'a', content: '{"built":1871}' },
    answer,
  ],
  tools: [{ type: 'function', function: TOOL }],
};
const HUGGING_FACE = {
  messages: [
    { role: 'system', content: 'Be brief.', tool_calls: null },
    user,
    { role: 'assistant', tool_calls: [call({ query: 'mill' }), { name: 'search', arguments: { query: 'rye' } }] },
    { role: 'tool', name: 'search', content: { built: 1871 } },
    { role: 'tool', name: 'search', content: 'Grain.' },
    answer,
  ],
  tools: JSON.stringify([TOOL]),
};

test('both shapes give the same chat, and the same tokens', () => {
  const { chats, questions } = read(lines(OPENAI, HUGGING_FACE, ROWS[0]));
  expect(questions).toHaveLength(1);
  const toolCalls = ['mill', 'rye'].map((query) => ({ name: 'search', arguments: { query } }));
  const replies = ['{"built":1871}', 'Grain.'].map((content) => ({ role: 'tool', content }));
  expect(chats[1]).toEqual({
    messages: [
      { role: 'system', content: 'Be brief.' },
      user,
      { role: 'assistant', content: '', toolCalls },
      ...replies,
      answer,
    ],
    tools: [TOOL],
  });
  const format = createChatFormat(tinyChatFiles(), { format: 'auto', thinking: false });
  expect(exampleOf(chats[0], format)).toEqual(exampleOf(chats[1], format));
});

const { parameters, ...named } = TOOL;

test.each([
  ['MCP', [{ ...named, inputSchema: parameters }]],
  ['Anthropic', [{ ...named, input_schema: parameters }]],
  ['OpenAI’s Responses', [{ type: 'function', ...TOOL }]],
  ['BFCL', [{ ...named, parameters: { type: 'dict', properties: { query: { type: 'String' } } } }]],
  ['a table', [{ ...named, parameters: JSON.stringify(parameters) }]],
  ['an environment', { search: { description: 'Find.', parameters } }],
])('a tool as %s writes it keeps its parameters', (_shape, tools) => {
  expect(read(lines({ messages: [user, answer], tools })).chats[0].tools).toEqual([TOOL]);
});

const system = { role: 'system', content: 'Be brief.' };
const [human, gpt] = [
  { from: 'human', value: 'when' },
  { from: 'gpt', value: '1871' },
];
const PLAIN = [system, user, answer];

test.each([
  ['ShareGPT', { conversations: [{ from: 'system', value: 'Be brief.' }, human, gpt] }, PLAIN],
  ['ShareGPT with a system column', { system: 'Be brief.', conversations: [human, gpt] }, PLAIN],
  ['roles under conversation', { conversation: [system, user, { role: 'model', value: '1871' }] }, PLAIN],
  ['messages as JSON text', { messages: JSON.stringify(PLAIN) }, PLAIN],
  ['roles as they are typed', [system, { ...user, role: 'ｕｓｅｒ' }, { ...answer, role: 'Assistant.' }], PLAIN],
  ['a bare list of messages', PLAIN, PLAIN],
  ['Alpaca', { system: 'Be brief.', instruction: 'when', input: '', output: '1871', text: 'Below is…' }, PLAIN],
  [
    'Alpaca with an input and a history',
    { instruction: 'Date it.', input: 'The mill', output: '1871', history: [['when', '1871']] },
    [user, answer, { role: 'user', content: 'Date it.\nThe mill' }, answer],
  ],
  ['an instruction and a response', { INSTRUCTION: 'when', RESPONSE: '1871' }, [user, answer]],
  ['a prompt and a completion', { prompt: 'when', completion: '1871' }, [user, answer]],
  ['the same as lists', { prompt: [system, user], completion: [answer] }, PLAIN],
])('%s is read', (_shape, row, messages) => {
  expect(read(lines(row))).toEqual({ questions: [], passages: [], chats: [{ messages }] });
});

test.each([
  (calls) => JSON.stringify(calls),
  (calls) => calls.map((each) => `<tool_call>\n${JSON.stringify(each)}\n</tool_call>`).join('\n'),
])('ShareGPT’s turns of calls and observations are read (%#)', (written) => {
  const toolCalls = ['mill', 'rye'].map((query) => ({ name: 'search', arguments: { query } }));
  const turns = [
    human,
    { from: 'function_call', value: written(toolCalls) },
    { from: 'observation', value: 'Old.' },
    gpt,
  ];
  expect(read(lines({ conversations: turns, tools: JSON.stringify([TOOL]) })).chats).toEqual([
    {
      messages: [user, { role: 'assistant', content: '', toolCalls }, { role: 'tool', content: 'Old.' }, answer],
      tools: [TOOL],
    },
  ]);
});

test('a table of instructions holds chats, and a passage with an input and an output stays one', async () => {
  const tables = [
    file('Instruction,Input,Output\nwhen,,1871', 'a.csv'),
    file('text,input,output\nAdd.,1 2,3', 'b.csv'),
  ];
  expect((await loadData(tables)).dataset).toEqual({
    questions: [],
    passages: [{ title: '', text: 'Add.' }],
    chats: [{ messages: [user, answer] }],
  });
});

test('NaN in a call is refused, and in place of a message’s field it is a missing one', async () => {
  const rowWith = (grams) => ({
    messages: [user, { ...answer, tool_calls: [{ name: 'feed', arguments: { grams } }] }],
  });
  for (const given of ['NaN', '[1, -Infinity]'])
    expect(refusal(() => read(lines(rowWith(5)).replace('5', given)))).toContain('has NaN or Infinity');
  expect((await loadData([file(asStructs([rowWith(Infinity)]), 'a.parquet')])).error).toContain('has NaN or Infinity');
  const padded = lines({ messages: [user, { ...answer, tool_calls: null }] }).replace('null', 'NaN');
  expect(read(padded).chats).toEqual([{ messages: [user, answer] }]);
});

test('a field of a message or a tool that is not read is named, once', async () => {
  const row = { messages: [{ ...user, name: 'Ada' }, answer], tools: [{ ...TOOL, strict: true }] };
  const { previews } = await loadData([file(lines(row, row, OPENAI, HUGGING_FACE))]);
  expect(previews[0].notes).toEqual([
    'rows.jsonl: the field "name" of a message is not read.',
    'rows.jsonl: the field "strict" of a tool is not read.',
  ]);
});

test('a tool with no parameters may have annotations, and other keys that hold none', () => {
  const beside = {
    annotations: { readOnlyHint: true },
    outputSchema: { type: 'string' },
    required: [],
    title: '[new]',
  };
  const { chats } = read(lines({ messages: [user, answer], tools: [{ name: 'wait', ...beside }] }));
  expect(chats[0].tools).toEqual([{ name: 'wait', description: '', parameters: { type: 'object', properties: {} } }]);
});

test('a wrapper may describe its rows in fields that a chat has too', () => {
  expect(read(lines({ input: 'mill.pdf', output: 'mill.json', data: ROWS }))).toEqual(read(lines(...ROWS)));
});

test('an integer that a number cannot hold is named, unless it is in JSON text', async () => {
  const ID = '9007199254740993';
  const notesOn = async (content, name?) => (await loadData([file(content, name)])).previews[0].notes.join();
  const calling = (args) => ({ messages: [user, { role: 'assistant', tool_calls: [call(args, 'a')] }] });
  const rows = [
    calling({ id: 5 }),
    { messages: [...calling({}).messages, { role: 'tool', content: { id: 5 } }] },
    { conversations: [user, { from: 'function_call', value: '{"name": "search", "arguments": {"id": 5}}' }] },
    { messages: [user, answer], tools: [{ name: 'a', parameters: { id: { const: 5 } } }] },
  ];
  for (const row of rows) {
    expect(await notesOn(lines(row))).toBe('');
    expect(await notesOn(lines(row).replace('5', ID))).toContain('may have lost their last digits');
  }
  expect(await notesOn(lines(calling(`{"id": ${ID}}`)))).toBe('');
  expect(await notesOn(asStructs([calling({ id: 2 ** 60 })]), 'a.parquet')).toContain('beyond 2^53');
  expect(await notesOn(asStructs([calling({ id: 5 })]), 'a.parquet')).not.toContain('beyond 2^53');
});

test.each([
  [{ messages: 'hello' }, '"messages" must be a list'],
  [{ messages: [user] }, 'no turn of the assistant'],
  [{ messages: [answer] }, 'speaks before the user'],
  [
    { messages: [user, { role: 'bot', content: 'x' }] },
    'message 2 needs a "role" of system, user, assistant or tool, not "bot"',
  ],
  [{ messages: [user, { role: 'assistant' }] }, 'message 2 is empty'],
  [{ messages: [user, { ...answer, weight: 0 }] }, '"weight": 0'],
  [{ messages: [user, answer, { role: 'system', content: 'x' }] }, 'mid-chat'],
  [{ messages: [{ role: 'user', content: [{ type: 'image_url' }] }, answer] }, 'not text'],
  [{ messages: [user, { role: 'assistant', tool_calls: [call('{"query"')] }] }, '"arguments" of "search" in message 2'],
  [{ messages: [user, answer], tools: [{ name: 'a.b' }] }, 'tool 1 needs a "name"'],
  [{ messages: [user, answer], tools: '[{' }, '"tools" must be a list'],
  [{ messages: [user, answer], tools: [{ name: 'a', args: { n: 'integer' } }] }, 'has "args" and no "parameters"'],
  [{ messages: [user, answer], tools: [{ name: 'a', parameters: ['n'] }] }, 'must be a JSON Schema'],
  [{ messages: [user, { ...answer, tool_calls: [{ name: 'a', params: { n: 1 } }] }] }, '"params" and no "arguments"'],
  [{ messages: [user, { ...answer, train: false }] }, '"train": false'],
  [{ messages: [user, answer], images: ['mill.png'] }, 'has "images"'],
  [{ conversations: [user, answer], kto_tag: false }, 'a bad example'],
  [{ prompt: 'when', completion: '1066', label: false }, 'a bad example'],
  [{ conversations: [user, answer, user], chosen: answer, rejected: answer }, 'pair of preferences'],
  [{ conversations: [user, { from: 'function_call', value: 'search(mill)' }] }, 'must hold a call as JSON'],
  [{ instruction: 'when', output: null }, '"instruction" and no "output"'],
  [{ instruction: 'when', output: '1871', history: [['a']] }, '"history" must be a list of [prompt, response]'],
])('refuses %j', (row, cause) => {
  const message = refusal(() => read(lines(OPENAI, row), 'chats.jsonl'));
  expect(message).toMatch(/^chats\.jsonl, line 2: /);
  expect(message).toContain(cause);
});

test('a run takes no data that it would ignore', () => {
  const check =
    (name, source, ...rows) =>
    () =>
      checkAllUsed(
        resolveConfig([{ model: 'm', data: ['a.jsonl'], env: { name }, warmStart: { source } }]),
        read(lines(...rows)),
      );
  expect(check('search', 'solutions', OPENAI, ROWS[0])).toThrow('chats in a.jsonl would be ignored');
  expect(check('assistant', 'chats', OPENAI, ROWS[0])).toThrow('would ignore the questions and passages');
  expect(check('search', 'chats', ROWS[0])).toThrow('no chats');
  expect(check('search', 'chats', OPENAI, ROWS[0])).not.toThrow();
  expect(check('assistant', 'chats', OPENAI)).not.toThrow();
});
