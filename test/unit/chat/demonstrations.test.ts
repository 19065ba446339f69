/** Chats for a warm start, each turn of which is read back. */
import { expect, test } from 'vitest';
import { demonstrationsOf, notesOnChats } from '../../../src/chat/demonstrations';
import { readTools } from '../../../src/core/read-tools';
import { verbatim } from '../../../src/core/reading';
import { assistant, calling, EPISODES, filesOf, fixture, formatOf, plainOf, toolReply, user } from './fixtures';

const FORMATS = {
  ...Object.fromEntries(['chatml', 'tagged', 'bare', 'thinking'].map((model) => [model, formatOf(filesOf(model))])),
  thinks: formatOf(filesOf('thinking'), true),
  plain: plainOf(filesOf('chatml')),
};
const parameters = { type: 'object', properties: { grams: { type: 'integer' } }, required: ['grams'] };
const tools = [{ name: 'feed', description: 'Feed.', parameters }];
const tokensOf = (format: string, ...turns) =>
  demonstrationsOf([{ messages: [user('Go'), ...turns], tools }], FORMATS[format]);

test.each([
  (reasoning, content) => `<think>\n${reasoning}\n</think>\n\n${content}`,
  (reasoning, content) => `${reasoning}\n</think>\n\n${content}`,
])('reasoning in the content has the tokens that transformers gives reasoning (%#)', (spelled) => {
  const [name, { messages, tools, turns }] = Object.entries(EPISODES).find(
    ([, each]) => each.turns[0]?.action.reasoning,
  );
  const { reasoning, ...action } = turns[0].action;
  const chat = { messages: [...messages, { ...action, content: spelled(reasoning, action.content) }], tools };
  const expected = fixture('thinking/expected-thinking.json')[name];
  expect([...demonstrationsOf([chat], FORMATS.thinks)[0].tokens]).toEqual([
    ...expected.opening,
    ...expected.turns[0].action,
  ]);
});

test.each([
  ['tagged', '<tool_call>\n{"name": "feed", "arguments": {"grams": 5}}\n</tool_call>'],
  ['bare', '{"name": "feed", "parameters": {"grams": 5}}'],
  ['chatml', '<feed>{"grams":5}</feed>'],
])('in %s, a call that the content spells out is a call', (format, content) => {
  expect(tokensOf(format, assistant(content))).toEqual(tokensOf(format, calling('feed', { grams: 5 })));
  expect(() => tokensOf(format, assistant(content.replace('5', '"5"')))).toThrow('does not fit the tool');
});

test.each([
  ['tagged', calling('walk', {}), 'calls "walk", which is not among'],
  ['chatml', calling('feed', {}), '"grams" is missing'],
  ['chatml', assistant('<feed>{"grams":5}'), 'cannot be read as a turn'],
  ['thinks', assistant('<think>Hmm'), 'end with </think>'],
  ['thinks', assistant('<think>a</think>b', { reasoning: 'c' }), 'Keep one'],
  ['thinking', assistant('<think>Hmm</think>No.'), 'Set chat.thinking=true'],
  ['bare', { ...calling('feed', { grams: 5 }), content: 'At once.' }, 'its text "At once." would be read back as ""'],
  ['plain', assistant('Say:\n\nUser: hello'), 'would be read back as "Say:"'],
])('%s refuses %j', (format, turn, cause) => {
  expect(() => tokensOf(format, turn)).toThrow(/^Chat 1 of the data, message 2: /);
  expect(() => tokensOf(format, turn)).toThrow(cause);
});

test('a mistake that is answered with an error is kept, as it shows how to recover', () => {
  const turns = [calling('feed', {}), toolReply('Error: "grams" is missing.'), calling('feed', { grams: 5 })];
  const [{ tokens, targets }] = tokensOf('chatml', ...turns);
  expect(FORMATS.chatml.decode(targets.map((at) => tokens[at]))).toBe(
    '<feed>{}</feed><|im_end|><feed>{"grams":5}</feed><|im_end|>',
  );
});

test('reasoning that a model has no place for, and tools that are not listed, are named', () => {
  const chats = [calling('feed', { grams: 5 }), assistant('No.', { reasoning: 'Hmm' })].map((turn) => ({
    messages: [user('Go'), turn],
  }));
  expect(demonstrationsOf(chats, FORMATS.chatml)).toHaveLength(2);
  expect(notesOnChats(chats, FORMATS.chatml)).toEqual([
    { text: expect.stringContaining('reasoning'), details: ['Chat 2'] },
    { text: expect.stringContaining('list none'), details: ['Chat 1'] },
  ]);
  expect(demonstrationsOf(chats.slice(1), FORMATS.thinking)).toHaveLength(1);
  expect(notesOnChats(chats.slice(1), FORMATS.thinking)[0].text).toContain('set chat.thinking=true');
  expect(notesOnChats(chats.slice(1), FORMATS.thinks)).toEqual([]);
});

test('a schema that cannot be enforced still needs its arguments, unless they are optional or have a default', () => {
  const given = {
    days: { type: 'List[int]' },
    pet: { type: 'str, optional' },
    bowl: { type: 'string', required: false },
    grams: { type: 'int', default: 5 },
  };
  const tools = readTools([{ name: 'feed', parameters: given }], verbatim(expect.unreachable));
  expect(tools[0].parameters).toMatchObject({ properties: { pet: { type: 'string' } }, required: ['days', 'grams'] });
  const read = (args) => demonstrationsOf([{ messages: [user('Go'), calling('feed', args)], tools }], FORMATS.chatml);
  expect(read({ days: [1] })).toHaveLength(1);
  expect(() => read({ pet: 'owl' })).toThrow('"days" is missing');
});
