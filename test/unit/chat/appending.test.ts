import { describe, expect, test } from 'vitest';
import { TINY_TOKENS, TINY_VOCAB_SIZE, tinyChatFiles } from '../../support/tiny-chat';
import {
  appended,
  assistant,
  calling,
  EPISODES,
  filesOf,
  formatOf,
  idOf,
  plainOf,
  play,
  TOOLS,
  toolReply,
  user,
} from './fixtures';

const ids = (...parts: ArrayLike<number>[]) => Int32Array.from(parts.flatMap((part) => Array.from(part)));

test('a turn sampled in unusual pieces is read and continued, never encoded again', () => {
  const format = formatOf(filesOf('tagged'));
  const pieces = ['he', 'llo'].map((piece) => idOf('tagged', piece));
  const call = format.write(calling('search', { query: 'x' }), TOOLS);
  const sampled = ids(pieces, call);
  expect(format.write(assistant('hello'))[0]).toBe(idOf('tagged', 'hello'));

  expect(format.parse(sampled, TOOLS)).toEqual({ ...calling('search', { query: 'x' }), content: 'hello' });
  expect(format.decode(format.extend(sampled, [toolReply('42')]))).toBe(
    '\n<|im_start|>user\n<tool_response>\n42\n</tool_response><|im_end|>\n<|im_start|>assistant\n',
  );
  expect(sampled).toEqual(ids(pieces, call));
});

describe('a template that rewrites history', () => {
  const count = (tokens: number[]) => tokens.filter((id) => id === idOf('thinking', '<think>')).length;

  test('with thinking off, every turn keeps the empty reasoning that it was sampled after', () => {
    const played = play(formatOf(filesOf('thinking')), EPISODES['two calls in a turn']);
    expect([count(appended(played)), count(played.whole)]).toEqual([2, 1]);
    expect(count(played.turns[0].action)).toBe(0);
  });

  test('with thinking on, reasoning outlasts the next question', () => {
    const format = formatOf(filesOf('thinking'), true);
    const played = play(format, EPISODES['reasoning before each action']);
    expect([count(appended(played)), count(played.whole)]).toEqual([2, 0]);
    expect(format.decode(ids(appended(played)))).toContain(
      'assistant\n<think>\nI should look.\n</think>\n\n<tool_call>',
    );
  });

  test('with thinking off, the reasoning of a demonstration is left out', () => {
    const format = formatOf(filesOf('thinking'));
    expect(format.decode(format.write(assistant('Yes', { reasoning: 'Hm.' })))).toBe('Yes<|im_end|>');
  });
});

describe('stop tokens', () => {
  const stops = (files) => formatOf(files).stopTokens;

  test('are gathered from every file and from the template', () => {
    const files = {
      ...filesOf('bare', { eos_token: { content: '<|eom_id|>' } }),
      generationConfig: '{"eos_token_id": [5, 6]}',
      modelConfig: '{"eos_token_id": 0}',
    };
    expect(stops(files)).toEqual([idOf('bare', '<|eot_id|>'), idOf('bare', '<|eom_id|>'), 5, 6, 0]);
  });

  test('need no file but the template', () => {
    const files = { ...filesOf('chatml', { eos_token: null }), generationConfig: undefined, modelConfig: '{}' };
    expect(stops(files)).toEqual([idOf('chatml', '<|im_end|>')]);
  });

  test('each finishes a turn, and only a turn that was cut off is closed', () => {
    const format = formatOf(filesOf('bare'));
    const text = format.write(assistant('Paris')).slice(0, -1);
    const next =
      '<|start_header_id|>user<|end_header_id|>\n\nWhy?<|eot_id|><|start_header_id|>assistant<|end_header_id|>\n\n';
    expect(format.stopTokens).toHaveLength(3);
    for (const stop of format.stopTokens) {
      expect(format.parse(ids(text, [stop]))).toEqual(assistant('Paris'));
      expect(format.decode(format.extend(ids(text, [stop]), [user('Why?')]))).toBe(next);
    }
    for (const cut of [text, ids()])
      expect(format.decode(format.extend(cut, [user('Why?')]))).toBe(`<|eot_id|>${next}`);
    expect(format.parse(text)).toEqual(assistant('Paris'));
    expect(format.parseText('Paris<|eom_id|>')).toEqual(assistant('Paris'));
  });
});

describe.each(['chatml', 'tagged', 'thinking', 'bare', 'roles'])('arguments in %s', (model) => {
  const format = formatOf(filesOf(model));
  const write = (args) => format.write(calling('book', args), TOOLS);

  test('give the same ids as an object and as JSON text', () => {
    const args = { où: 'salle', guests: ['Zoë'], more: { n: [0.5, 1e-7, null] } };
    expect(write(JSON.stringify(args, null, 2))).toEqual(write(args));
  });

  test('keep the order of JSON text, which an object cannot', () => {
    const written = (args) => format.decode(write(args)).replaceAll(' ', '');
    expect(written('{"b": 1.0, "2": "x"}')).toContain('{"b":1.0,"2":"x"}');
    expect(written({ b: 1.0, 2: 'x' })).toContain('{"2":"x","b":1}');
  });

  test.each(['{"a": ', '[1]', 'null'])('are refused as %s', (args) => {
    expect(() => write(args)).toThrow(/A call to "book" has the arguments .* Give an object/);
  });
});

describe('the plain format', () => {
  const episode = {
    messages: [{ role: 'system' as const, content: 'Be brief.' }, user('Who?')],
    tools: [TOOLS[0]],
    turns: [{ action: calling('search', { query: 'Dune' }), reply: [toolReply('Herbert')] }],
  };

  test('is a labelled transcript after the start token, with text tools', () => {
    const format = plainOf(filesOf('bare', { eos_token: '<|end_of_text|>' }));
    const played = play(format, episode);
    expect(format.decode(ids(appended(played)))).toBe(
      '<|begin_of_text|>System: Be brief.\nTools:\n<search>query</search> Find passages.\n\nUser: Who?\n\n' +
        'Assistant: <search>Dune</search><|end_of_text|>\n\nUser: Herbert\n\nAssistant:',
    );
    expect(appended(played)).toEqual(played.whole);
    expect(format.stopTokens).toContain(played.turns[0].action.at(-1));
    expect(format.parse(format.write(assistant('Herbert')))).toEqual(assistant('Herbert'));
  });

  test('is what a model without a template gets', () => {
    const base = { ...filesOf('chatml'), tokenizerConfig: undefined };
    expect(play(formatOf(base), episode)).toEqual(play(plainOf(filesOf('chatml')), episode));
  });

  test('ignores the turns that a base model makes up', () => {
    const text = ' <search>Dune</search>\n\nUser: By Asimov.\n\nAssistant: <answer>Asimov</answer>';
    expect(plainOf(filesOf('chatml')).parseText(text, TOOLS)).toEqual(calling('search', { query: 'Dune' }));
  });
});

test('the tiny model for other tests has bytes for ids and two stop tokens', () => {
  const files = tinyChatFiles();
  const format = formatOf(files);
  expect([...format.write(assistant('a'))]).toEqual([97, TINY_TOKENS.end]);
  expect(format.stopTokens).toEqual([TINY_TOKENS.end, TINY_TOKENS.endOfText]);
  expect(Object.keys(JSON.parse(files.tokenizer).model.vocab).length).toBeLessThanOrEqual(TINY_VOCAB_SIZE);
});
