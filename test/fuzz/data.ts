/** Users' data files, in every format. */
import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import fc from 'fast-check';
import { gzipSync, strToU8, unzipSync, zipSync, zlibSync } from 'fflate';
import { readDataset } from '../../src/data';
import { loadData } from '../../src/data/load';
import { lines, ROWS } from '../unit/data/files';
import { editedBytes, edits } from './edits';
import { anyText, property } from './property';
import { pageOf, pdf, sheetRows, workbook } from './writers';

/** The dataset, or `undefined` after a refusal that names the file. What a run stores must read the same. */
async function load(name: string, bytes: Uint8Array) {
  const { dataset, converted, error } = await loadData([{ name, bytes }], { convert: true });
  if (error) return void assert.ok(error.startsWith(name), error);
  assert.deepEqual(readDataset(converted), dataset);
  return dataset;
}

const fileAt = (path: string) => new Uint8Array(readFileSync(new URL(path, import.meta.url)));
const fixture = (name: string) => fileAt(`../unit/data/fixtures/${name}`);

const CALL = { id: '1', function: { name: 'find', arguments: '{"n": 1}' } };
const CHAT = [
  { role: 'user', content: 'Hi' },
  { role: 'assistant', tool_calls: [CALL] },
  { role: 'tool', tool_call_id: '1', content: '2' },
];
const SQUAD = { title: 'Mill', paragraphs: [{ context: 'Rye.', qas: [{ question: 'what', answers: [{ text: 7 }] }] }] };
const TEXTS = {
  'a.jsonl': lines(...ROWS, { messages: CHAT, tools: '[{"name": "find", "parameters": {"n": "integer"}}]' }),
  'a.json': `// rows\n${JSON.stringify({ version: 2, data: [SQUAD] }, null, 1)}`,
  'a.csv': `Question,Answer (1),text\nwhy,"['a', 'b', 3]","Mill, ""old""\n1871"\nhow, "[""c"", 4]",\n`,
  'a.tsv': 'id\ttext\ttitle\n1\t"Rye" is a song.\tRye\n2\tIt is old.\tMill\n',
  'a.md': '# Mill\nIt grinds. 水車。\n```sh\n# 1\n```\n## Rye ##\nQuay\n====\nTea.',
};
const WORDS = [
  '"',
  "'",
  '\\',
  "\\'",
  ',',
  '\t',
  '\r',
  '(',
  '[',
  '{',
  '/*',
  '#',
  '\n## a\nb',
  ',dtype=',
  '```',
  '\xcc\x81\xcc\xa3',
  '\xe9',
];

export const PARQUET = {
  'mill.parquet': fixture('mill.parquet'),
  ...Object.fromEntries(
    readdirSync(new URL('samples', import.meta.url))
      .filter((name) => name.endsWith('.parquet'))
      .sort()
      .map((name) => [name, fileAt(`samples/${name}`)]),
  ),
};
const PDFS = [fixture('mill.pdf'), pdf(pageOf('The mill grinds rye.'))];
const BOOK = unzipSync(fixture('mill.xlsx'));
const PACKED = { 'a.xlsx': fixture('mill.xlsx'), 'a.jsonl.gz': gzipSync(strToU8(TEXTS['a.jsonl']), { mtime: 0 }) };
const UNDAMAGED = Object.fromEntries(
  await Promise.all(Object.entries(PACKED).map(async ([name, bytes]) => [name, await load(name, bytes)])),
);

/** Text that reading leaves as it is, with the marks that the formats use. */
const cell = fc
  .array(fc.oneof(anyText, fc.constantFrom('"', '""', ',', ', ', ', "', ';', '\t', '\n', '|', '<', '&', '\\', '//')), {
    maxLength: 4,
  })
  .map((parts) => `a${parts.join('').replace(/(?![\t\n])[\p{Cc}\ufffe\uffff]/gu, '')}z`.normalize('NFC'));
const HEADER = ['question', 'answer', 'text'];
const objects = (rows: string[][]) => rows.map(([question, answer, text]) => ({ question, answer, ctxs: [{ text }] }));
const table = (separator: string) => (rows: string[][]) =>
  [HEADER, ...rows].map((cells) => cells.map((text) => `"${text.replaceAll('"', '""')}"`).join(separator)).join('\n');
const WRITERS = {
  'a.jsonl': (rows: string[][]) => lines(...objects(rows)),
  'a.json': (rows: string[][]) => JSON.stringify({ data: objects(rows) }, null, 2),
  'a.csv': table(','),
  'spaces.csv': table(', '),
  'semicolons.csv': table(';'),
  'a.tsv': table('\t'),
};
const SAVERS = {
  plain: strToU8,
  windows: (text: string) => strToU8(`\ufeff${text.replaceAll('\n', '\r\n')}`),
  utf16: (text: string) => Buffer.from(`\ufeff${text}`, 'utf16le'),
  gzip: (text: string) => gzipSync(strToU8(text)),
};
const rows = fc.array(fc.tuple(cell, cell, cell), { minLength: 1, maxLength: 4 });
const datasetOf = (written: string[][]) => ({
  questions: written.map(([question, answer]) => ({ question, answers: [answer] })),
  passages: [...new Set(written.map(([, , text]) => text))].map((text) => ({ title: '', text })),
});
const keyOf = (of: object) => fc.constantFrom(...Object.keys(of));

export default {
  'rows come back from JSON and tables, however they are saved': property(
    100,
    fc.tuple(rows, keyOf(WRITERS), keyOf(SAVERS)),
    async ([written, name, saver]) =>
      assert.deepEqual(await load(name, SAVERS[saver](WRITERS[name](written))), datasetOf(written)),
  ),

  'rows come back from a workbook': property(25, rows, async (written) =>
    assert.deepEqual(await load('a.xlsx', workbook(sheetRows([HEADER, ...written]))), datasetOf(written)),
  ),

  'words come back from a document': property(
    10,
    fc.tuple(
      fc.array(fc.stringMatching(/^[a-p]{1,4}\.?$/), { minLength: 1, maxLength: 250, size: 'max' }),
      fc.constantFrom('a.md', 'a.txt', 'a.pdf'),
    ),
    async ([words, name]) => {
      const text = words.join(' ');
      const file = name === 'a.pdf' ? pdf(zlibSync(pageOf(text)), '/Filter /FlateDecode') : strToU8(text);
      assert.equal((await load(name, file)).passages.map((passage) => passage.text).join(' '), text);
    },
  ),

  'damaged text is refused or read': property(200, fc.tuple(keyOf(TEXTS), edits(WORDS)), ([name, changes]) =>
    load(name, editedBytes(strToU8(TEXTS[name]), changes)),
  ),

  'a damaged gzip or zip is refused, or reads the same': property(
    100,
    fc.tuple(keyOf(PACKED), edits()),
    async ([name, changes]) => {
      const dataset = await load(name, editedBytes(PACKED[name], changes));
      if (dataset) assert.deepEqual(dataset, UNDAMAGED[name]);
    },
  ),

  'a workbook with damaged XML is refused or read': property(
    50,
    fc.tuple(
      fc.constantFrom(...Object.keys(BOOK).filter((path) => /^xl\/(?!theme)/.test(path))),
      edits(['<', '>', '"', '&', 'Z', '<c>', '<row>', '<!--']),
    ),
    ([path, changes]) => load('a.xlsx', zipSync({ ...BOOK, [path]: editedBytes(BOOK[path], changes) }, { level: 0 })),
  ),

  'damaged Parquet is refused or read': property(200, fc.tuple(keyOf(PARQUET), edits()), ([name, changes]) =>
    load(name, editedBytes(PARQUET[name], changes)),
  ),

  'a damaged PDF is refused or read': property(
    30,
    fc.tuple(fc.nat(1), edits(['<<', '[', '(', ' 2 0 R', 'obj', 'stream\n'])),
    ([index, changes]) => load('a.pdf', editedBytes(PDFS[index], changes)),
  ),
};
