import { expect, test } from 'vitest';
import { codeIn } from '../../../src/sandbox';

test.each([
  ['no fence', 'a(1)', 'a(1)'],
  ['a fence', '```js\na(1)\nb(2)\n```', 'a(1)\nb(2)'],
  ['prose around it', "Let's look.\n```javascript\na(1)\n```\nThat's all.", 'a(1)'],
  ['prose on its line', "Here's how: ```js\na(1)```", 'a(1)'],
  ['no language', '```\na(1)\n```\n', 'a(1)'],
  ['Windows line ends', '```js\r\na(1)\r\n```\r\nDone', 'a(1)'],
  ['never closed', 'So:\n```js\na(1)\n', 'a(1)'],
  ['never opened', 'a(1)\n```\n', 'a(1)'],
  ['several', '```js\na(1)\n```\nthen\n```js\n[2].map(b)\n```', 'a(1)\n;[2].map(b)'],
  ['imagined output', '```js\na(1)\n```\nIt prints\n```json\n{"a":1}\n```', 'a(1)'],
  ['only another language', '```python\na(1)\n```', 'a(1)'],
  ['one line', 'Run ```a(1)``` now', 'a(1)'],
  ['one line with a language', '```js a(1)```\n', 'a(1)'],
  ['an empty fence', '```js\n```', ''],
  ['backticks in a string', 'a("```js\\nb```")', 'a("```js\\nb```")'],
  ['backticks in a comment', '// not ```b``` but\na(1)', '// not ```b``` but\na(1)'],
  ['backticks in a fenced string', '```js\na("```")\n```', 'a("```")'],
])('%s', (_name, text, code) => {
  expect(codeIn(text)).toBe(code);
  expect(codeIn(code)).toBe(code);
});
