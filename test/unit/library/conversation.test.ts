import { expect, test } from 'vitest';
import { contextOf } from '../../../src/agent/context';
import { readRequest } from '../../../src/library/conversation';
import { assistant, filesOf, formatOf, toolReply, user } from '../chat/fixtures';

const format = formatOf(filesOf('thinking'), true);
const parameters = { type: 'object', properties: { grams: { type: 'integer' } }, required: ['grams'] };
const TOOL = { name: 'feed', description: 'Feed.', parameters };
const toolCalls = [5, 7].map((grams) => ({ name: 'feed', arguments: { grams } }));
const OURS = [user(' Go\n'), assistant('', { toolCalls, reasoning: 'Twice.' }), toolReply('five'), toolReply('seven')];
const EXPECTED = contextOf(format, OURS, [TOOL]);

function tokensOf(messages, options, note = () => {}) {
  const request = readRequest(messages, options, note);
  return contextOf(format, request.messages, request.tools);
}

test('OpenAI’s tool_calls in the history are calls, and their replies may come in any order', () => {
  const calls = [5, 7].map((grams) => ({
    id: `c${grams}`,
    type: 'function',
    function: { name: 'feed', arguments: `{"grams":${grams}}` },
  }));
  const replies = [
    { ...toolReply('seven'), tool_call_id: 'c7' },
    { ...toolReply('five'), tool_call_id: 'c5' },
  ];
  for (const said of [{ content: null, reasoning_content: 'Twice.' }, { content: '<think>\nTwice.\n</think>\n\n' }]) {
    const messages = [OURS[0], { role: 'assistant', ...said, refusal: null, tool_calls: calls }, ...replies];
    expect(tokensOf(messages, { tools: [TOOL] })).toEqual(EXPECTED);
  }
  expect(format.decode(EXPECTED)).toContain('{"name": "feed", "arguments": {"grams": 7}}');
});

test.each([
  [[{ type: 'function', function: TOOL }]],
  [[{ name: 'feed', description: 'Feed.', inputSchema: parameters }]],
  [[{ ...TOOL, parameters: { grams: 'integer' } }]],
  [{ feed: { description: 'Feed.', parameters: { grams: 'integer' } } }],
])('the tools %j give the same prompt', (tools) => {
  expect(tokensOf(OURS, { tools })).toEqual(EXPECTED);
});

test('an unknown option is refused by name, and an unknown field is named', () => {
  expect(() => tokensOf(OURS, { max_tokens: 5 })).toThrow('no option "max_tokens". The options are tools, temperature');
  expect(() => tokensOf([{ role: 'user', text: 'Go' }], {})).toThrow('messages[0] has no "content"');
  const notes = [];
  tokensOf([{ ...user('Go'), mood: 'glad' }], {}, (note) => notes.push(note));
  expect(notes).toEqual(['the field "mood" of a message is not read']);
});

test('a turn that does not read back in the model’s format is named', () => {
  const notes = [];
  const messages = [user('Go'), assistant('At once.', { toolCalls: toolCalls.slice(1) }), toolReply('Done.')];
  for (const model of ['tagged', 'bare'])
    contextOf(formatOf(filesOf(model)), messages, [TOOL], (note) => notes.push(note));
  expect(notes).toEqual(['this model’s format cannot hold the text of messages[1] as given']);
});

test('parameters that are no schema are shown whole by a template, and refused where tools are text', () => {
  const { messages, tools } = readRequest(
    [user('Go')],
    { tools: [{ ...TOOL, parameters: { grams: 'How much' } }] },
    () => {},
  );
  expect(format.decode(contextOf(format, messages, tools))).toContain('"parameters": {"grams": "How much"}');
  expect(() => contextOf(formatOf(filesOf('chatml')), messages, tools)).toThrow(
    'parameters.grams cannot be "How much"',
  );
});

test('a flag named thinking is no reasoning', () => {
  const turns = (flags) => [user('Go'), assistant('No.', flags), user('Why?')];
  expect(tokensOf(turns({ thinking: false }), {})).toEqual(tokensOf(turns({}), {}));
});
