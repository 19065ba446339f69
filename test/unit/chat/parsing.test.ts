import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { assistant, calling, filesOf, formatOf, plainOf, TOOLS, user } from './fixtures';

const SEARCH = calling('search', { query: 'Dune' });

function expectMalformed(format, text: string, reason: RegExp) {
  expect(format.parseText(text, TOOLS)).toEqual(assistant(text, { malformed: expect.stringMatching(reason) }));
}

describe('tools as text', () => {
  const format = formatOf(filesOf('chatml'));
  const tool = (name: string, properties = {}) => ({
    name,
    description: '',
    parameters: { type: 'object', properties },
  });

  test('calls are taken out of the text around them', () => {
    expect(format.parseText('Hm. <search>a <book> "b"</search>\n<book> {"2": 1} </book>', TOOLS)).toEqual(
      assistant('Hm.', {
        toolCalls: [
          { name: 'search', arguments: { query: 'a <book> "b"' } },
          { name: 'book', arguments: { 2: 1 } },
        ],
      }),
    );
  });

  test.each(['<answer>Lyon</answer>', '<answer>Ly', '<searching>x</searching>', '<b>1 < 2</b>', ' search ', '{}', ''])(
    '%j is a plain message',
    (text) => expect(format.parseText(text, TOOLS)).toEqual(assistant(text)),
  );

  test.each([
    '<search>who wro',
    '<search',
    '<search>x</book>',
    'x</search>',
    '<search query="x"/>',
    '<search>a</search><search>b',
  ])('%j is malformed, and the reason shows the form', (text) =>
    expectMalformed(format, text, /<search>query<\/search>/),
  );

  test.each(['{"où": "sa', 'null', '[]', 'salle'])('arguments of %j are malformed', (body) =>
    expectMalformed(format, `<book>${body}</book>`, /not a JSON object/),
  );

  test('only a sole string goes without JSON', () => {
    const tools = [tool('wait'), tool('a.b', { n: { type: 'integer' } })];
    expect(format.decode(format.begin([user('Go')], tools))).toContain(
      'system\nTools:\n<wait>{}</wait>\n<a.b>{"n"?:integer}</a.b><|im_end|>',
    );
    expect(format.parseText('<wait></wait>', tools)).toEqual(calling('wait', {}));
    expect(format.parseText('<a.b>{"n":1}</a.b>', tools)).toEqual(calling('a.b', { n: 1 }));
    expect(format.parseText('<axb>{}</axb>', tools).toolCalls).toBeUndefined();
  });

  test('JSON may hold its own closing tag', () => {
    const action = calling('book', { où: '</book>' });
    expect(format.parse(format.write(action, TOOLS), TOOLS)).toEqual(action);
  });

  test.each([{ query: 'a</search>' }, { query: 1 }, {}, { query: 'a', k: 2 }])(
    'a call with %j, which would be read back as another, is refused',
    (args) => expect(() => format.write(calling('search', args), TOOLS)).toThrow(/Give only "query"/),
  );
});

describe.each([
  ['tagged', (json: string) => `<tool_call>\n${json}\n</tool_call>`],
  ['roles', (json: string) => `<tool_call>\n${json}\n</tool_call>`],
  ['bare', (json: string) => json],
  ['bare', (json: string) => `<|python_tag|>${json}`],
])('native calls in %s (%#)', (model, wrap) => {
  const format = formatOf(filesOf(model));

  test.each([
    '{"name": "search", "arguments": {"query": "Dune"}}',
    '{"name": "search", "arguments": "{\\n  \\"query\\": \\"Dune\\"\\n}"}',
    '{"name": "search", "parameters": {"query": "Dune"}}',
    '{"type": "function", "name": "search", "parameters": "{\\"query\\": \\"Dune\\"}"}',
  ])('%s is a call', (json) => expect(format.parseText(wrap(json), TOOLS)).toEqual(SEARCH));

  test('an unknown tool is passed on', () => {
    expect(format.parseText(wrap('{"name": "fly", "parameters": {}}'), TOOLS)).toEqual(calling('fly', {}));
  });

  test.each([
    ['{"name": "search", "arguments": {"query": "Du', /valid JSON/],
    ["{'name': 'search', 'arguments': {}}", /valid JSON/],
    ['{"name": "search", "arguments": null}', /"arguments" must be a JSON object/],
    ['{"name": "search", "arguments": "Dune"}', /"arguments" must be a JSON object/],
    ['{"name": "search", "parameters": ["Dune"]}', /"parameters" must be a JSON object/],
    ['{"name": 3, "parameters": {}}', /no "name"/],
  ])('%s is malformed', (json, reason) => expectMalformed(format, wrap(json), reason));
});

test('a tagged call must be opened and closed', () => {
  const format = formatOf(filesOf('tagged'));
  expectMalformed(format, '<tool_call>\n{"name": "search", "arguments": {}}', /not closed/);
  expectMalformed(format, '{"name": "search", "arguments": {}}</tool_call>', /not opened/);
});

test('an answer in JSON is not a bare call', () => {
  const format = formatOf(filesOf('bare'));
  for (const text of ['{"name": "Dune", "year": 1965}', '{"year": 19', '{1, 2}']) {
    expect(format.parseText(text, TOOLS)).toEqual(assistant(text));
  }
  expect(format.parseText('{"name": "f", "parameters": {}}').toolCalls).toBeUndefined();
});

describe('reasoning', () => {
  const format = formatOf(filesOf('thinking'), true);
  const call = '<tool_call>{"name": "search", "arguments": {"query": "Dune"}}</tool_call>';

  test('is kept apart from the action', () => {
    expect(format.parseText(`<think>\nLook.\n</think>\n\n${call}`, TOOLS)).toEqual({ ...SEARCH, reasoning: 'Look.' });
  });

  test.each(['</think>', ''])('holds no call and no answer, whether or not it is closed (%j)', (close) => {
    const reasoning = `${call} <answer>Lyon</answer>`;
    expect(format.parseText(`<think>${reasoning}${close}`, TOOLS)).toEqual(assistant('', { reasoning }));
  });

  test('may be opened by the prompt', () => {
    const files = filesOf('thinking');
    const opens = "{% if add_generation_prompt %}{{ '<think>\\n' }}{% endif %}";
    const chatTemplate = JSON.parse(files.tokenizerConfig as string).chat_template + opens;
    const opened = formatOf({ ...files, chatTemplate }, true);
    const action = assistant('Yes', { reasoning: 'Hm.' });
    expect(opened.decode(opened.write(action))).toBe('Hm.\n</think>\n\nYes<|im_end|>');
    expect(opened.parse(opened.write(action))).toEqual(action);
  });
});

describe.each([
  ...['chatml', 'pieces', 'tagged', 'thinking', 'bare', 'roles'].map(
    (model) => [model, formatOf(filesOf(model), true)] as const,
  ),
  ['plain', plainOf(filesOf('chatml'))] as const,
])('%s', (_, format) => {
  test('reads any ids without throwing, even those beyond the tokenizer', () => {
    const id = fc.oneof(fc.nat(520), fc.integer({ min: 478, max: 492 }));
    fc.assert(
      fc.property(fc.array(id, { maxLength: 30 }), (ids) => {
        expect(format.parse(Int32Array.from(ids), TOOLS)).toMatchObject({
          role: 'assistant',
          content: expect.any(String),
        });
      }),
      { seed: 1, numRuns: 300 },
    );
  });

  test('reads back the calls that it writes', () => {
    fc.assert(
      fc.property(fc.dictionary(fc.string(), fc.jsonValue({ maxDepth: 2 })), (value) => {
        const action = calling('book', JSON.parse(JSON.stringify(value)));
        expect(format.parse(format.write(action, TOOLS), TOOLS)).toEqual(action);
      }),
      { seed: 1 },
    );
  });
});
