import fc from 'fast-check';
import { gzipSync } from 'fflate';
import { expect, test } from 'vitest';
import { DATASET, lines, ROWS, read } from './files';

const text = lines(...ROWS);
const utf8 = (string) => Buffer.from(string);
const utf16 = (string) => Buffer.from(string, 'utf16le');
const windows1252 = (string) =>
  Buffer.from(string.replace('’', '\x92').replace('–', '\x96').replace('€', '\x80'), 'latin1');

test.each([
  ['clean', text],
  ['gzip', gzipSync(utf8(text))],
  ['gzip twice', gzipSync(gzipSync(utf8(text)))],
  ['gzip files joined', Buffer.concat(ROWS.map((row) => gzipSync(utf8(lines(row)))))],
  ['a byte order mark', `\ufeff${text}`],
  ['marked files joined', ROWS.map((row) => `\ufeff${lines(row)}`).join('')],
  ['UTF-16 LE', utf16(`\ufeff${text}`)],
  ['UTF-16 BE', utf16(`\ufeff${text}`).swap16()],
  ['UTF-16 without a mark', utf16(text)],
  ['UTF-16 in gzip', gzipSync(utf16(`\ufeff${text}`))],
  ['Windows-1252', windows1252(text)],
  ['CRLF', text.replaceAll('\n', '\r\n')],
  ['CR', text.replaceAll('\n', '\r')],
  ['blank lines', `\n${text.replaceAll('\n', '\n  \n\n')}`],
  ['no last line break', text.trimEnd()],
  ['one array', JSON.stringify(ROWS)],
  ['an indented array', JSON.stringify(ROWS, null, 2)],
  ['indented rows', ROWS.map((row) => JSON.stringify(row, null, 2)).join('\n')],
  ['a wrapper', JSON.stringify({ version: 1, data: ROWS })],
  ['comments and trailing commas', `// rows\n[${text.replaceAll('\n', ', /* row */\n')}]`],
  ['a code fence', `\`\`\`json\n${text}\`\`\`\n`],
  ['extra fields, with Python’s NaN', text.replaceAll('{"q', '{"score": NaN, "text": "x", "data": [1], "q')],
  ['separate accents', text.normalize('NFD')],
  ['spaces and control codes around a value', text.replace('"rye"]', '" \\u001b[32mrye\\u001b[0m\\u0000"]')],
  ['a number written as a float', text.replace('["1871"]', '1871.0')],
])('%s reads the same under any name', (_, content) => {
  for (const name of ['rows.json', 'rows.JSONL', 'rows.jsonl.gz', 'rows.csv'])
    expect(read(content, name)).toEqual(DATASET);
});

test('files of two encodings can be joined', () => {
  const { questions } = read(Buffer.concat([utf8(text), windows1252(text)]));
  expect(questions).toEqual([...DATASET.questions, ...DATASET.questions]);
});

test('joined gzip files that are larger than one step of unpacking', () => {
  const rows = Array.from({ length: 6000 }, (_, index) => ({ title: '', text: String(Math.sin(index)) }));
  const halves = [rows.slice(0, 3000), rows.slice(3000)].map((half) => gzipSync(utf8(lines(...half))));
  expect(read(Buffer.concat(halves)).passages).toEqual(rows);
});

test('text that happens to look like a tar header is still text', () => {
  const passage = { text: `${'g'.repeat(248)}ustar mucho` };
  expect(read(lines(passage)).passages[0].text).toBe(passage.text);
});

test('any JSON in an extra field is passed over, and any words come through', () => {
  fc.assert(
    fc.property(fc.jsonValue({ maxDepth: 5 }), fc.string({ unit: 'grapheme' }), fc.nat(2), (extra, words, indent) => {
      const question = `a${words}z`;
      const { questions } = read(JSON.stringify({ extra, question, answer: 'b' }, null, indent));
      expect(questions).toEqual([{ question: question.normalize('NFC'), answers: ['b'] }]);
    }),
    { seed: 1 },
  );
});
