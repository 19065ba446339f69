import { gzipSync, zipSync } from 'fflate';
import { describe, expect, test } from 'vitest';
import { readDataset } from '../../../src/data';
import { readText } from '../../../src/data/text';
import { file, lines, ROWS, read, refusal } from './files';

const text = lines(...ROWS);
const [first, second, third] = text.split('\n');
const refused = (content, name?) => refusal(() => read(content, name));

describe('a file cut off at any byte', () => {
  test('JSON Lines', () => {
    const bytes = Buffer.from(text);
    for (let end = 1; end < bytes.length; end++) {
      if (bytes[end] === 0x0a || bytes[end - 1] === 0x0a) continue;
      const line = bytes.subarray(0, end).toString().split('\n').length;
      expect(refused(bytes.subarray(0, end))).toContain(`rows.jsonl, line ${line}: the file is cut off`);
    }
  });

  test('an array', () => {
    const bytes = Buffer.from(JSON.stringify([{ ...ROWS[0], gold: true, score: -1.5 }, ...ROWS], null, 1));
    for (let end = 1; end < bytes.length; end++) expect(refused(bytes.subarray(0, end))).toContain('cut off');
  });

  test('UTF-16, in the middle of a character', () => {
    const bytes = Buffer.from(`\ufeff${text}`, 'utf16le');
    for (let end = 3; end < bytes.length; end += 2) expect(refused(bytes.subarray(0, end))).toContain('cut off');
  });

  test('gzip, its trailer included', () => {
    const bytes = gzipSync(Buffer.from(text));
    for (let end = 2; end < bytes.length; end++) {
      expect(refused(bytes.subarray(0, end), 'rows.gz')).toMatch(/^rows\.gz: the gzip data is cut off/);
    }
  });
});

test('a line that breaks off anywhere is named, not the line after it', () => {
  for (let end = 2; end < second.length; end++) {
    expect(refused([first, second.slice(0, end), third, first].join('\n'))).toMatch(/^rows\.jsonl, line 2: /);
  }
});

test('a changed byte in gzip data is noticed', () => {
  const bytes = Buffer.from(gzipSync(Buffer.from(text), { level: 0 }));
  bytes[bytes.indexOf('1871')] = 0x32;
  expect(refused(bytes)).toContain('damaged; unpacking got as far as line 4.');
});

test('gzip may be padded with zeros, but nothing after them is passed over', () => {
  const padded = Buffer.concat([gzipSync(Buffer.from(text)), Buffer.alloc(512)]);
  expect(read(padded)).toEqual(read(text));
  expect(refused(Buffer.concat([padded, padded]))).toContain('damaged');
});

test.each([
  ['{"answers": ["a"]}', 'has no question'],
  ['{"question": " ", "answers": ["a"]}', 'has no question'],
  ['{"question": "why"}', '"why" has no answer'],
  ['{"question": "why", "answer": null}', 'has no answer'],
  ['{"question": "why", "answer": NaN}', 'has no answer'],
  ['{"question": "why", "answers": [""]}', 'has no answer'],
  ['{"question": "why", "answers": [], "answerable": true}', 'has no answer'],
  ['{"question": "why", "answer": "a", "answerable": "maybe"}', 'true or false'],
  ['{"question": ["why"], "answer": "a"}', 'must be text'],
  ['{"question": "why", "answer": {"who": "a"}}', 'an answer must be'],
  ['{"question": "why", "answer": 12345678901234567890}', 'Put it in quotes'],
  ['{"question": "why", "Question": "how", "answer": "a"}', 'given twice'],
  ['{"question": "why", "answer": "a", "ctxs": [{"title": "T", "body": "b"}]}', 'passage has no text'],
  ['{"question": "why", "answer": "a", "context": {"title": ["T"], "sentences": []}}', 'same length'],
  ['{"paragraphs": [{"paragraph_text": "b"}]}', 'no question'],
  ['{"prompt": "why", "target": "a"}', 'its fields: prompt, target'],
  ['{"contents": ""}', 'passage has no text'],
  ['["why", "a"]', 'must be an object'],
  ["{'question': 'why'}", 'double quotes'],
  ['{"question": "why" "answer": "a"}', 'expected a comma'],
  ['{"question": "C:\\data", "answer": "a"}', 'backslash'],
  ['why, a', 'expected a row in JSON'],
  ['['.repeat(10000), 'nested'],
])('bad row %#: the file, the line and the cause', (row, cause) => {
  const message = refused([first, '', row, third].join('\r\n'));
  expect(message).toMatch(/^rows\.jsonl, line 3\b/);
  expect(message).toContain(cause);
});

test('a bad row of an array is found by its line, or on one long line by its column', () => {
  const rows = [...ROWS, { question: 'why' }];
  const indented = JSON.stringify(rows, null, 2);
  const line = indented.split('\n').findIndex((candidate) => candidate.includes('"why"'));
  expect(refused(indented)).toContain(`line ${line} (row 4):`);
  const long = JSON.stringify(rows);
  expect(refused(long)).toContain(`line 1, column ${long.lastIndexOf('{') + 1} (row 4):`);
});

test('of several files, the bad one is named', () => {
  expect(refusal(() => readDataset([file(text), file('{', 'second.json')]))).toMatch(/^second\.json/);
});

test.each(['', ' \n', '[]', '{"data": []}'])('an empty file: %j', (content) => {
  expect(refused(content)).toContain('no questions and no passages');
});

test.each([
  ['a.parquet', 'PAR1\x15\x04', /Parquet.*Convert it/],
  ['a.json', '%PDF-1.7', /PDF.*Convert it/],
  ['a.docx', zipSync({ '[Content_Types].xml': new Uint8Array(1) }), /Office file.*Save it as/],
  ['a.zip', zipSync({ 'rows.json': new Uint8Array(1) }), /zip archive.*Unpack it/],
  ['a.tgz', gzipSync(Buffer.from(`${'a'.padEnd(257, '\0')}ustar\0`)), /tar archive.*Unpack it/],
  ['a.json', '<!doctype html>', /web page.*raw file/],
  ['a.json', 'version https://git-lfs.github.com/spec/v1', /git lfs pull/],
  ['a.json', Buffer.from([0xff, 0xfe, 0, 0, 0x7b, 0, 0, 0]), /Save the file as UTF-8/],
  ['a.json', Buffer.from('{"text": "\xcc\xe5\xeb\xfc\xed\xe8\xf6\xe0"}', 'latin1'), /line 1.*Save the file as UTF-8/],
  ['a.json', Buffer.from('{"text": "caf\xc3\xa9 \xc3 x"}', 'latin1'), /line 1.*damaged/],
])('unreadable file %# (%s) is refused with a remedy', (name, content, message) => {
  expect(refused(content, name)).toMatch(message);
});

test('the size is bounded, packed or not', () => {
  const limit = 2 ** 20;
  const spaces = (size) => new Uint8Array(size).fill(0x20);
  expect(readText(file(gzipSync(spaces(limit))), limit)).toHaveLength(limit);
  expect(refusal(() => readText(file(gzipSync(spaces(limit + 1))), limit))).toContain('unpacks to more than 1 MiB');
  expect(refusal(() => readText(file(spaces(limit + 1)), limit))).toContain('larger than 1 MiB');
});
