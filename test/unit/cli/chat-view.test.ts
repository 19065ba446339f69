import { afterEach, expect, test, vi } from 'vitest';
import { ChatView } from '../../../src/cli/chat-view';
import { Output } from '../../../src/cli/output';
import { calling } from '../../support/agent';

const WILD = 'a\x1b[2J\x1b]0;title\x07\u009b31m\rb\u2028\u0085\r\nyou> yes';
afterEach(() => vi.restoreAllMocks());

function shown(json) {
  const written = [];
  vi.spyOn(console, 'log').mockImplementation((line) => written.push(`${line}\n`));
  vi.spyOn(process.stdout, 'write').mockImplementation((piece) => written.push(piece) > 0);
  const view = new ChatView(new Output(json), json, false);
  for (const piece of WILD) view.onText(piece);
  view.onMessage({ ...calling(WILD, { query: WILD }), content: WILD, text: WILD });
  view.onMessage({ role: 'tool', content: WILD });
  return written.join('');
}

test('no text of a model or a tool steers the terminal, or passes for another message', () => {
  const text = shown(false);
  expect(text.replaceAll('\n', '')).not.toMatch(/\p{Cc}/u);
  expect(text.match(/(?<=^|\n)\S+/g)).toEqual(['agent>', 'call>', 'reply>']);
});

test('each event is one line of plain characters that gives the text back whole', () => {
  const lines = shown(true).trimEnd().split('\n');
  expect(lines.join('')).not.toMatch(/[\p{Cc}\u2028]/u);
  expect(lines.map((line) => JSON.parse(line))).toMatchObject([
    { event: 'message', role: 'assistant', content: WILD },
    { event: 'message', role: 'tool', content: WILD },
  ]);
});
