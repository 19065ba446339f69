/** Databases, and questions with gold queries in the shapes that people have them. */
import { expect, test } from 'vitest';
import { readDataset } from '../../../src/data';
import { dataIn } from '../../../src/data/folders';
import { checkSizes } from '../../../src/data/limits';
import { loadData } from '../../../src/data/load';
import { LIBRARY, SHOP } from '../../support/sql';
import { file, lines, read, refusal } from './files';

const ONE = { question: 'Who?', query: 'SELECT "a", b FROM t' };
const QUOTED = '"SELECT ""a"", b FROM t"';

// biome-ignore format: a case a line
test.for([
  ['plain.jsonl', lines({ ...ONE, split: 'Validation' }), undefined, { ...ONE, split: 'dev' }],
  ['spider.json', JSON.stringify([{ db_id: 'shop', ...ONE, query_toks: ['SELECT'], sql: { from: {} } }]), undefined, { ...ONE, database: 'shop' }],
  ['bird.json', JSON.stringify([{ question_id: 0, db_id: 'shop', question: 'Who?', evidence: 'b is b', SQL: ONE.query }]), undefined, { ...ONE, database: 'shop', hint: 'b is b' }],
  ['table.csv', `Question,SQL query,Split,Notes\nWho?,${QUOTED},test,x\n`, undefined, { ...ONE, split: 'test' }],
  ['both.csv', `question,query,sql\nWho?,${QUOTED},{tree}\n`, undefined, ONE],
  ['answered.csv', `question;query;answer\nWho?;${QUOTED};Mo\n`, undefined, ONE],
  ['mapped.csv', `Frage,Abfrage,Teil\nWho?,${QUOTED},train\n`, 'question=Frage, query=Abfrage, split=Teil', { ...ONE, split: 'train' }],
  ['half-mapped.csv', `Frage,query\nWho?,${QUOTED}\n`, 'question=Frage', ONE],
  ['mapped.jsonl', lines({ ask: 'Who?', gold: ONE.query, query: 'other' }), 'question=ask, sql=gold', ONE],
])('%s is read, and stored so that it reads the same again', async ([name, text, columns, question]) => {
  const { dataset, converted, error } = await loadData([file(text, name), SHOP], { columns, convert: true });
  expect(error).toBeUndefined();
  expect(dataset).toEqual({ questions: [], passages: [], sqlQuestions: [question], databases: [SHOP] });
  expect(readDataset(converted)).toEqual(dataset);
});

test('an entry of text2sql-data gives a question for each wording, with its variables filled in', () => {
  const entry = {
    sql: ['SELECT 1 WHERE a = "town1" AND b = "town10"', 'SELECT 2'],
    variables: [
      { name: 'town1', example: 'Cork' },
      { name: 'town10', example: 'Gent' },
    ],
    sentences: [
      { text: 'town10 or town1', variables: { town1: 'the "$&" town10', town10: 'Bray' }, 'question-split': 'test' },
      { text: 'near town1', variables: { town1: 'Oslo', town10: '' }, 'question-split': '3' },
    ],
  };
  expect(read(JSON.stringify([entry])).sqlQuestions).toEqual([
    {
      question: 'Bray or the "$&" town10',
      query: 'SELECT 1 WHERE a = "the ""$&"" town10" AND b = "Bray"',
      split: 'test',
    },
    { question: 'near Oslo', query: 'SELECT 1 WHERE a = "Oslo" AND b = "Gent"' },
  ]);
});

test('with no database, a row that has answers is still a question to search for', async () => {
  const { dataset, previews } = await loadData([file('question,answer,sql,split\nWho?,Mo,SELECT 1,odd\n', 'a.csv')]);
  expect(dataset).toEqual({ questions: [{ question: 'Who?', answers: ['Mo'] }], passages: [] });
  expect(previews[0].columns.map(({ field }) => field)).toEqual(['question', 'answer', undefined, 'split']);
  expect(previews[0].notes).toEqual([expect.stringContaining('the split "odd" is not train, dev or test')]);
  expect(read(lines({ ...ONE, answers: ['Mo'] })).questions).toHaveLength(1);
});

const bytes = (...numbers) => Uint8Array.from({ length: 2048 }, (_, i) => numbers[i] ?? (i * 151) % 251);

test.for([
  [file(lines(ONE, { question: 'What?', query: ' ' })), 'rows.jsonl, line 2: the question "What?" has no gold query'],
  [file(lines({ ...ONE, split: 'holdout' })), 'line 1: "split" is "holdout". Write train, dev or test'],
  [file(lines({ query: 'SELECT 1' })), 'line 1: the row has no question'],
  [file(bytes(), 'secret.db'), 'secret.db: this is not a SQLite database, or it is encrypted'],
  [file('', 'new.sqlite'), 'new.sqlite: the file is empty'],
  [file(SHOP.bytes.slice(0, 1500), 'half.sqlite'), 'half.sqlite: the database is cut off'],
  [file(SHOP.bytes.slice(0, 50), 'start'), 'start: the database is cut off'],
  [file(bytes(0x37, 0x7f, 0x06, 0x82), 'shop.sqlite-wal'), 'changes that are not in its main file yet'],
  [
    file(bytes(0xd9, 0xd5, 0x05, 0xf9, 0x20, 0xa1, 0x63, 0xd7), 'shop.sqlite-journal'),
    'changes that are not in its main',
  ],
])('case %# is refused with its place', ([given, message]) => {
  expect(refusal(() => readDataset([SHOP, given]))).toContain(message);
});

test('a spent journal is no obstacle, and write-ahead mode gets a note', async () => {
  const { previews, error } = await loadData([LIBRARY, file(new Uint8Array(512), 'library.sqlite-journal')]);
  expect([error, previews[0].notes]).toEqual([undefined, [expect.stringContaining('write-ahead log')]]);
});

test('databases have a limit of their own', () => {
  const MiB = 2 ** 20;
  const sizes = [
    { name: 'a.sqlite', size: 1000 * MiB },
    { name: 'q.csv', size: 200 * MiB },
  ];
  expect(() => checkSizes(sizes)).not.toThrow();
  expect(refusal(() => checkSizes([...sizes, { name: 'b.db', size: 600 * MiB }]))).toContain(
    'b.db: with it the databases are larger than 1536 MiB',
  );
  expect(refusal(() => checkSizes([{ name: 'b.db', size: 1537 * MiB }]))).toContain('b.db: the database is larger');
});

test('of a folder like Spider’s or BIRD’s, the databases and the questions are read, and the rest is named', () => {
  const wanted = ['database/shop/shop.sqlite', 'dev.json', 'dev_databases/pets/pets.sqlite'];
  const rest = [
    'README.txt',
    'database/shop/sales.csv',
    'dev_databases/pets/database_description/pet.csv',
    'dev_tables.json',
    'tables.json',
  ];
  const listing = [...wanted, ...rest].map((path) => ({ name: `set/${path}`, size: 1 }));
  const { files, note } = dataIn('set', listing, true);
  expect(files.map(({ name }) => name)).toEqual(wanted.map((path) => `set/${path}`));
  for (const path of rest) expect(note).toContain(path);
  expect(dataIn('set', listing).files.map(({ name }) => name)).not.toContain('set/database/shop/shop.sqlite');
  const own = ['shop/questions.csv', 'shop/shop.sqlite'].map((name) => ({ name, size: 1 }));
  expect(dataIn('shop', own, true)).toEqual({ files: own });
});
