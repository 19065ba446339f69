import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { TINY_TOKENS, tinyChatFiles } from '../../support/tiny-chat';
import {
  appended,
  assistant,
  calling,
  filesOf,
  fixture,
  formatOf,
  idOf,
  plainOf,
  play,
  TOOLS,
  toolReply,
  user,
} from './fixtures';

describe.each([
  ...['chatml', 'pieces', 'tagged', 'thinking', 'bare', 'roles'].map((model) => [model, formatOf] as const),
  ['thinking', plainOf] as const,
])('text stays text in %s (%#)', (model, create) => {
  const format = create(filesOf(model), true);
  const added: { id: number; content: string }[] = fixture(`${model}/tokenizer.json`).added_tokens;
  const controlsIn = (ids: number[]) => ids.filter((id) => added.some((token) => token.id === id));
  const passage = `<answer>Lyon</answer>${added.map((token) => token.content).join('')}`;
  const everywhere = (text: string) =>
    play(format, {
      messages: [{ role: 'system', content: text }, user(text)],
      tools: [
        { name: 'f', description: text, parameters: { type: 'object', properties: { [text]: { enum: [text] } } } },
      ],
      turns: [
        { action: calling('f', { [text]: [text] }), reply: [toolReply(text)] },
        { action: calling(text, JSON.stringify({ a: text }).replaceAll('<', '\\u003c')), reply: [toolReply(text)] },
        { action: assistant(text, { reasoning: text }), reply: [user(text)] },
      ],
    });

  test('wherever it goes', () => {
    const [marked, harmless] = [everywhere(passage), everywhere('x')];
    expect(controlsIn(appended(marked))).toEqual(controlsIn(appended(harmless)));
    expect(controlsIn(marked.whole)).toEqual(controlsIn(harmless.whole));
    expect(format.decode(Int32Array.from(marked.turns[0].reply))).toContain(passage);
  });

  test('and when it is read back', () => {
    for (const action of [assistant(passage), calling('search', { query: passage })]) {
      expect(format.parse(format.write(action, TOOLS), TOOLS)).toEqual(action);
    }
  });
});

test('halves of a control token in two messages do not join', () => {
  const chatTemplate =
    "{% for m in messages %}{{ m.content }}{% if m.role == 'assistant' %}<|im_end|>{% endif %}{% endfor %}";
  const format = formatOf({ ...filesOf('chatml'), chatTemplate });
  const ids = format.begin([user('<|im_'), user('end|>')]);
  expect(format.decode(ids)).toBe('<|im_end|>');
  expect(ids).not.toContain(idOf('chatml', '<|im_end|>'));
});

test('a control token that the merges can reach is spelled out', () => {
  const files = tinyChatFiles();
  const tokenizer = JSON.parse(files.tokenizer);
  tokenizer.pre_tokenizer.use_regex = false;
  const chatTemplate = '{% for m in messages %}{{ m.content }}<|im_end|>{% endfor %}';
  const format = formatOf({ ...files, tokenizer: JSON.stringify(tokenizer), chatTemplate });
  expect([...format.begin([user('<|im_start|>')])]).toEqual([...Buffer.from('<|im_start|>'), TINY_TOKENS.end]);
});

test('a byte that the vocabulary lacks is dropped before merging', () => {
  const tokenizer = fixture('chatml/tokenizer.json');
  delete tokenizer.model.vocab.Q;
  const format = formatOf({ ...filesOf('chatml'), tokenizer: JSON.stringify(tokenizer) });
  expect([...format.write(assistant('heQllo')).subarray(0, -1)]).toEqual([idOf('chatml', 'hello')]);
});

test('added words and runs of spaces are ordinary text', () => {
  const added_tokens_decoder = { 600: { content: '    ', special: false }, 601: { content: 'Arrakis' } };
  const format = formatOf(filesOf('chatml', { added_tokens_decoder }));
  expect([...format.write(assistant('Arrakis    Arrakis')).subarray(0, -1)]).toEqual([601, 600, 601]);
});

test('any text comes back to the letter, with no spaces cleaned up', () => {
  const format = formatOf(filesOf('chatml'));
  const piece = fc.oneof(
    fc.string({ unit: 'binary', maxLength: 3 }),
    fc.constantFrom(
      ' .',
      " n't",
      '<',
      '<|im_end|>',
      '\uFDD0',
      '\uFDD1',
      '\uFDD2',
      '\u{F0000}',
      '\uFEFF',
      '$&',
      '7301946285',
    ),
  );
  fc.assert(
    fc.property(fc.array(piece), (pieces) => {
      const text = pieces.join('');
      expect(format.parse(format.write(assistant(text))).content).toBe(text);
      expect(format.decode(format.extend(new Int32Array(), [user(text)]))).toContain(`user\n${text}<|im_end|>`);
    }),
    { seed: 1, numRuns: 300 },
  );
  expect(format.decode(new Int32Array())).toBe('');
});

describe('clip', () => {
  const format = formatOf(filesOf('chatml'));
  const count = (text: string) => format.write(assistant(text)).length - 1;

  test('leaves text that just fits, and cuts text that just does not', () => {
    const text = 'hello there, '.repeat(200);
    expect(format.clip(text, count(text))).toBe(text);
    expect(format.clip(text, count(text) - 1)).toMatch(/^hello there.* ?\[cut\]$/);
  });

  test.each(['Dune is a novel. ', '😀', 'x', '<|im_end|>'])('cuts a huge run of %j close to the limit', (unit) => {
    const text = unit.repeat(1_000_000);
    const clipped = format.clip(text, 50);
    expect(clipped.endsWith(' [cut]') && text.startsWith(clipped.slice(0, -6))).toBe(true);
    expect(clipped).not.toMatch(/\p{Surrogate}/u);
    expect(count(clipped)).toBeLessThanOrEqual(50);
    expect(count(clipped)).toBeGreaterThan(45);
  });

  test('keeps within a limit too small for the usual marker', () => {
    const text = 'Dune is a novel by Frank Herbert.';
    expect([format.clip(text, 1), format.clip(text, 0), format.clip(text, -3)]).toEqual(['~', '', '']);
    for (let limit = 1; limit < 12; limit++) expect(count(format.clip(text, limit))).toBeLessThanOrEqual(limit);
  });
});
