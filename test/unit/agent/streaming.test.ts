import { expect, test } from 'vitest';
import { ContentStream } from '../../../src/agent/streaming';
import { createChatFormat } from '../../../src/chat';
import { calling } from '../../support/agent';
import { tinyChatFiles } from '../../support/tiny-chat';

const chat = createChatFormat(tinyChatFiles(), { format: 'auto', thinking: false });
const tools = [
  { name: 'find', description: '', parameters: { type: 'object', properties: { text: { type: 'string' } } } },
];

function piecesOf(action) {
  const [tokens, pieces] = [chat.write({ role: 'assistant', ...action }, tools), []];
  const stream = new ContentStream(chat, tools, (piece) => pieces.push(piece));
  for (let length = 1; length <= tokens.length; length++) stream.hear(tokens.subarray(0, length));
  stream.end(chat.parse(tokens, tools));
  return pieces;
}

test.each(['a < b and <finder> too', 'Größe 東京 🙂', 'two\n\nlines ', 'Look: <find>never closed', '{"a": 1}'])(
  'the pieces of %j add up to it, and split no character',
  (content) => {
    expect(piecesOf({ content }).join('')).toBe(content);
  },
);

test('text comes as it is written, and no part of a call comes with it', () => {
  const pieces = piecesOf({ ...calling('find', { text: 'x' }), content: 'One moment.' });
  expect(pieces.join('')).toBe('One moment.');
  expect(pieces.length).toBeGreaterThan(3);
  expect(piecesOf(calling('find', { text: 'x' }))).toEqual([]);
});
