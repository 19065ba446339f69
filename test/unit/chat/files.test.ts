import { describe, expect, test, vi } from 'vitest';
import type { ChatFiles } from '../../../src/core/chat';
import {
  assistant,
  calling,
  EPISODES,
  filesOf,
  fixture,
  formatOf,
  plainOf,
  play,
  TOOLS,
  toolReply,
  user,
} from './fixtures';

const templateOf = (model: string): string => fixture(`${model}/tokenizer_config.json`).chat_template;
const EPISODE = EPISODES['two calls in a turn'];
const CHAT = EPISODES['a chat without a system message'];
const refusal = (pattern: RegExp) =>
  expect.objectContaining({ name: 'InputError', message: expect.stringMatching(pattern) });

describe('the template', () => {
  const usual = formatOf(filesOf('tagged'));

  test('of chat_template.jinja wins over the config', () => {
    const files = { ...filesOf('tagged', { chat_template: templateOf('chatml') }), chatTemplate: templateOf('tagged') };
    expect(play(formatOf(files), EPISODE)).toEqual(play(usual, EPISODE));
  });

  test('reads the same as saved on Windows', () => {
    const clean: ChatFiles = { ...filesOf('tagged'), chatTemplate: templateOf('tagged').replaceAll('\\n', '\n') };
    const saved = Object.entries(clean).map(([file, text]) => [file, `\uFEFF${text}\n`.replaceAll('\n', '\r\n')]);
    expect(play(formatOf(Object.fromEntries(saved)), EPISODE)).toEqual(play(usual, EPISODE));
  });

  test('named tool_use is for episodes with tools, and default for the rest', () => {
    const chat_template = [
      { name: 'tool_use', template: templateOf('tagged').replace('Answer well.', 'Use tools.') },
      { name: 'default', template: templateOf('chatml') },
    ];
    const format = formatOf(filesOf('tagged', { chat_template }));
    const only = (i: number) => formatOf(filesOf('tagged', { chat_template: chat_template[i].template }));
    expect(play(format, EPISODE)).toEqual(play(only(0), EPISODE));
    expect(play(format, CHAT)).toEqual(play(only(1), CHAT));
  });

  test('sees the same date on any day', () => {
    vi.useFakeTimers({ now: new Date(2031, 0, 1) });
    try {
      const format = formatOf(filesOf('bare'));
      expect(format.decode(format.begin([user('When?')]))).toContain('It is Friday 26 Jul 2024.');
    } finally {
      vi.useRealTimers();
    }
  });

  test('gets text tools if its own calls are of a kind that cannot be read', () => {
    const format = formatOf({
      ...filesOf('tagged'),
      chatTemplate: templateOf('tagged').replaceAll('tool_call>', 'do>'),
    });
    expect(format.decode(format.write(calling('search', { query: 'x' }), TOOLS))).toBe('<search>x</search><|im_end|>');
    expect(format.decode(format.extend(new Int32Array(), [toolReply('y')]))).toContain('user\ny<|im_end|>');
  });

  test('may refuse a conversation in its own words', () => {
    const format = formatOf(filesOf('bare'));
    expect(() => format.write(EPISODE.turns[0].action, TOOLS)).toThrow(
      refusal(/tokenizer_config.json.*One call a turn/),
    );
  });
});

test.each([
  ['numbers its turns', '{{ loop.index }}{{ m.content }}<|im_end|>', '', /numbers, moves or rewrites/],
  [
    'forgets old turns',
    '{% if loop.index > messages | length - 3 %}{{ m.content }}<|im_end|>{% endif %}',
    '',
    /rewrites/,
  ],
  [
    'moves the system message',
    "{% if m.role != 'system' %}{{ m.content }}<|im_end|>{% endif %}",
    "{% if messages[0].role == 'system' %}{{ messages[0].content }}{% endif %}",
    /moves/,
  ],
  ['ends turns with text', '{{ m.content }} END ', '', /does not end a turn with a control token/],
  ['prompts with another header', '{{ m.role }}{{ m.content }}<|im_end|>', 'bot', /does not begin as its prompt/],
  ['shows only questions', "{% if m.role == 'user' %}{{ m.content }}{% endif %}", '', /leaves out/],
  ['has a syntax error', '{{ m.content ', '', /cannot be read/],
])('a template that %s is refused, with a remedy that works', (_, body, prompt, cause) => {
  const chatTemplate = `{% for m in messages %}${body}{% endfor %}{% if add_generation_prompt %}${prompt}{% endif %}`;
  const files = { ...filesOf('chatml'), chatTemplate };
  expect(() => formatOf(files)).toThrow(refusal(cause));
  expect(() => formatOf(files)).toThrow(/^chat_template.jinja: .*chat.format=plain/);
  const plain = plainOf(files);
  expect(plain.decode(plain.write(assistant('Hi')))).toBe(' Hi<|im_end|>');
});

test.each([
  [{ tokenizer: '{"model": {"vo' }, /^tokenizer.json is not valid JSON.*get the file again/],
  [{ tokenizer: '{}' }, /^tokenizer.json, at model/],
  [{ tokenizer: '{"model": {"type": "BPE"}}' }, /^tokenizer.json cannot be used/],
  [{ tokenizerConfig: '<html>' }, /^tokenizer_config.json is not valid JSON/],
  [{ tokenizerConfig: '{"chat_template": [{"name": "rag", "template": "x"}]}' }, /none named "default", only rag/],
  [{ generationConfig: '{"eos_token_id": "2"}' }, /^generation_config.json, at eos_token_id/],
  [{ tokenizerConfig: '{}', generationConfig: '{}', modelConfig: '{}' }, /names none. Set eos_token/],
])('%j is refused with the file and the cause', (change, message) => {
  expect(() => formatOf({ ...filesOf('chatml'), ...change })).toThrow(refusal(message));
});
