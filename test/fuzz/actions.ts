/** A model's turn: its tool calls in each chat format, and its code. Neither reader may throw. */
import assert from 'node:assert/strict';
import fc from 'fast-check';
import { blocksIn, codeIn } from '../../src/sandbox/fences';
import { assistant, filesOf, formatOf, plainOf, TOOLS } from '../unit/chat/fixtures';
import { editedText, edits } from './edits';
import { anyObject, anyText, property } from './property';

const FORMATS = {
  ...Object.fromEntries(
    ['chatml', 'pieces', 'tagged', 'thinking', 'bare'].map((name) => [name, formatOf(filesOf(name), true)]),
  ),
  plain: plainOf(filesOf('chatml')),
};
const format = fc.constantFrom(...Object.keys(FORMATS));
const CALL = '{"name": "book", "arguments": {"seats": 2, "où": ["salle", 1]}}';
const TURNS = [
  'Hm. <search>who wrote Dune</search>\n<book>{"seats": 2}</book>',
  `<think>\nLook.\n</think>\n\n<tool_call>\n${CALL}\n</tool_call>`,
  `<|python_tag|>${CALL}`,
  CALL,
];
const TAGS = ['<search>', '</search>', '<book>', '<tool_call>', '</tool_call>', '<think>', '</think>', '<|im_end|>'];
const MARKS = ['`', '```', '```js\n', '\n```', '\r', '\t', '\u2028', '"'];
const CODE_TURNS = ['So:\n```js\na(1)\n```\nthen\n````\nb(`2`)````\n', 'Run ```a(1)``` now', 'a(1)\n```\n'];

function checkAction(action: ReturnType<typeof assistant>) {
  assert.deepEqual([action.role, typeof action.content], ['assistant', 'string']);
  assert.ok(!(action.malformed && action.toolCalls));
  for (const call of action.toolCalls ?? []) assert.ok(call.name && JSON.stringify(call.arguments).startsWith('{'));
  structuredClone(action);
}

const block = fc.record({
  prose: fc.stringMatching(/^[\w .,:\n]*$/),
  ticks: fc.integer({ min: 3, max: 6 }),
  language: fc.constantFrom('', 'js', 'TypeScript'),
  code: anyText.map((code) => code.replace(/`+/g, '`').trimEnd()).filter(Boolean),
  end: fc.constantFrom('\n', '\r\n'),
});

export default {
  'a call is read back as it was written': property(50, fc.tuple(format, anyObject), ([name, args]) => {
    const action = assistant('', { toolCalls: [{ name: 'book', arguments: args }] });
    assert.deepEqual(FORMATS[name].parse(FORMATS[name].write(action, TOOLS), TOOLS), action);
  }),

  'any tokens are an action': property(
    200,
    fc.tuple(format, fc.array(fc.oneof(fc.nat(520), fc.integer({ min: 478, max: 492 })), { size: 'medium' })),
    ([name, ids]) => checkAction(FORMATS[name].parse(Int32Array.from(ids), TOOLS)),
  ),

  'a damaged turn is an action': property(
    300,
    fc.tuple(format, fc.constantFrom(...TURNS), edits([...TAGS, '"', '{', '[', '\ufdd0', '\n\nUser:'])),
    ([name, turn, changes]) => checkAction(FORMATS[name].parseText(editedText(turn, changes), TOOLS)),
  ),

  'fenced code is found whole, and in order': property(
    200,
    fc.array(block, { minLength: 1, maxLength: 4 }),
    (blocks) => {
      const text = blocks.map(({ prose, ticks, language, code, end }) =>
        [prose, '`'.repeat(ticks) + language, code, '`'.repeat(ticks), ''].join(end),
      );
      assert.equal(codeIn(text.join('')), blocks.map(({ code }) => code).join('\n;'));
    },
  ),

  'damaged fences give only code that is in the turn': property(
    300,
    fc.tuple(fc.constantFrom(...CODE_TURNS), edits(MARKS)),
    ([turn, changes]) => {
      const text = editedText(turn, changes);
      let from = 0;
      for (const { code } of blocksIn(text)) {
        const at = text.indexOf(code, from);
        assert.ok(at >= from);
        from = at + code.length;
      }
      assert.ok(codeIn(text).length <= text.length);
    },
  ),
};
