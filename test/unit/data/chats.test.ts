import { expect, test } from 'vitest';
import { createChatFormat } from '../../../src/chat';
import { exampleOf } from '../../../src/chat/example';
import { checkAllUsed } from '../../../src/settings/data-needs';
import { resolveConfig } from '../../../src/settings/resolve';
import { tinyChatFiles } from '../../support/tiny-chat';
import { lines, ROWS, read, refusal } from './files';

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
