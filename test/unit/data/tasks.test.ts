/** Rows of any columns, read as the tasks of an own environment, and the `split` column of questions. */
import { describe, expect, test } from 'vitest';
import { readDataset } from '../../../src/data';
import { loadData } from '../../../src/data/load';
import { splitTasks } from '../../../src/envs/search/tasks';
import { datasetOfRun, datasetSha256 } from '../../../src/settings/resume';
import { sheetRows, workbook } from '../../fuzz/writers';
import { file, lines } from './files';
import { asStructs } from './parquet-writer';

const TASKS = [
  { order: '007', wish: 'Refund it, “now”', note: '', split: 'train' },
  { order: '12', wish: 'Zoë; or not', note: '[1, 2]', split: 'dev' },
  { order: '3.10', wish: 'Two\nlines', note: 'x', split: 'test' },
];
const CELLS = [Object.keys(TASKS[0]), ...TASKS.map((task) => Object.values(task))];
const table = (cells, separator = ',') =>
  cells.map((row) => row.map((cell) => (/[,;\n]/.test(cell) ? `"${cell}"` : cell)).join(separator)).join('\n');
const CSV = table(CELLS);
const CHAT = {
  messages: [
    { role: 'user', content: 'Hello' },
    { role: 'assistant', content: 'Hi' },
  ],
};

const load = (files, options = {}) => loadData([files].flat(), { asTasks: 'always', convert: true, ...options });

test.each([
  ['a.csv', CSV],
  ['semicolons.csv', table(CELLS, ';')],
  ['a.tsv', table(CELLS, '\t')],
  ['unicode.txt', Buffer.from(`\ufeff${table(CELLS, '\t')}`, 'utf16le')],
  ['titled.csv', `Orders, March\n\n${table(CELLS, ';')}`],
  ['padded-title.csv', `Orders,,,\n,,,\n${CSV}\n,,,\n`],
  ['pandas.csv', table(CELLS.map((row, index) => [index === 0 ? '' : String(index), ...row]))],
  ['typed.csv', CSV.replace('note,split', ' note , Split ').replace('dev', 'Validation').normalize('NFD')],
  ['a.xlsx', workbook(sheetRows([['Orders'], ...CELLS]))],
  ['a.jsonl', lines(...TASKS)],
  ['a.json', JSON.stringify(TASKS, null, 2)],
  ['wrapped.json', JSON.stringify({ version: 1, tasks: TASKS })],
  ['a.parquet', asStructs(TASKS)],
])('%s gives the same tasks, and so does the copy that a run stores', async (name, content) => {
  const { dataset, converted, error } = await load(file(content, name));
  expect([error, dataset.rows]).toEqual([undefined, TASKS]);
  expect(readDataset(converted)).toEqual(dataset);
  expect((await load(converted, { asTasks: 'unless chats' })).dataset).toEqual(dataset);
  // With no environment named, a .txt file is a document.
  if (name.endsWith('.txt')) return;
  expect((await load(file(content, name), { asTasks: 'unless known' })).dataset).toEqual(dataset);
});

test('JSON and Parquet keep types, nesting and spaces', async () => {
  const rows = [{ n: 2, share: 0.1, ok: true, code: '  f()\n', items: [{ id: 1 }] }];
  for (const content of [lines(...rows, ...rows), asStructs([...rows, ...rows])])
    expect((await load(file(content))).dataset.rows).toEqual([...rows, ...rows]);
  const alone = [{ ...rows[0], large: 6.02e23 }];
  expect(readDataset((await load(file(JSON.stringify(alone)))).converted).rows).toEqual(alone);
});

test('a table may have one column, or a last one that is mostly empty', async () => {
  const rowsOf = async (text) => (await load(file(text, 'a.csv'))).dataset.rows;
  expect(await rowsOf('wish\nup; down\nleft\nright\n')).toEqual(
    ['up; down', 'left', 'right'].map((wish) => ({ wish })),
  );
  expect(await rowsOf('wish,hint\nup,\nleft,\n')).toEqual(['up', 'left'].map((wish) => ({ wish, hint: '' })));
});

test('whatever is left out gets a note', async () => {
  const { dataset, previews } = await load(file('Title\n,n,split\n0,1,exclude\n1,2,\n', 'a.csv'));
  expect(dataset.rows).toEqual([{ n: '2' }]);
  expect(previews[0].notes).toEqual([
    'a.csv: rows whose split is "exclude" are left out.',
    'a.csv, line 1: above the header, and not read.',
    'a.csv, line 3, 4: a cell in a column with no name, and not read.',
  ]);
});

test('a row of units or totals is no task, unless it is like the others', async () => {
  const { dataset, previews } = await load(file('item,,price\n,,€\nmug,a,2\ncup,b,3\nTotal,,5\n', 'a.csv'));
  expect(dataset.rows).toEqual([
    { item: 'mug', price: '2' },
    { item: 'cup', price: '3' },
  ]);
  expect(previews[0].notes.join()).toMatch(/line 2: a row of units.*line 5: a row of totals/);
  const sums = await load(file('operation,a,b\nproduct,1,2\nratio,3,4\nsum,5,6\n', 'a.csv'));
  expect(sums.dataset.rows).toHaveLength(3);
});

test('the split may be mapped from another column, or from inside one', async () => {
  const { dataset } = await load(file('n,Fold,split\n1,test,2 ways\n', 'a.csv'), { columns: 'split=Fold' });
  expect(dataset.rows).toEqual([{ n: '1', split: 'test' }]);
  const nested = await load(file(lines({ info: { part: 'val' } })), { columns: 'split=info.part' });
  expect(nested.dataset.rows).toEqual([{ info: { part: 'val' }, split: 'dev' }]);
});

test.for([
  ['a.csv', 'n,split\n1,holdout\n', 'a.csv, line 2: "split" is "holdout". Write train, dev or test'],
  ['a.csv', 'n,wish\n1,a\n2,b, c\n3,d\n', 'a.csv, line 3: the row has 3 cells, but the header has 2'],
  ['a.csv', 'n,wish\n1,a,b\n2,c,d\n3,e,f\n', 'a.csv, line 2: the row has 3 cells'],
  ['a.csv', 'n,n\n1,2\n', 'a.csv, line 2: "n" is given twice'],
  ['a.csv', 'n,wish\n', 'a.csv: the file has no rows'],
  ['a.json', '[{"n": 1}, 2]', '(row 2): a task must be an object'],
  ['a.json', '{"id": 12345678901234567891}', '"id" is a number with too many digits'],
  ['a.md', '# Orders\n\nRefund them.', 'a.md: this is a document'],
  ['a.csv', CSV, '"wish" cannot be mapped', 'question=wish'],
  ['a.csv', CSV, 'no file has a column "Fold"', 'split=Fold'],
])('refuses %s: %j', async ([name, content, message, columns]) => {
  expect((await load(file(content, name), { columns })).error).toContain(message);
});

test('beside a warm start on chats, each file is chats or tasks', async () => {
  const questions = [{ question: 'Why?', answer: 'So.' }];
  const files = [file(lines(CHAT), 'chats.jsonl'), file(CSV, 'a.csv'), file(lines(...questions))];
  const { dataset, converted } = await load(files, { asTasks: 'unless chats' });
  expect(dataset).toEqual({ questions: [], passages: [], chats: [CHAT], rows: [...TASKS, ...questions] });
  expect(readDataset(converted)).toEqual(dataset);
  const bad = file(lines({ messages: CHAT.messages.slice(0, 1) }));
  expect((await load(bad, { asTasks: 'unless chats' })).error).toContain('no turn of the assistant');
});

test('a preview takes rows for tasks only if they are not meant as questions', async () => {
  const preview = (...rows) => load(file(lines(...rows)), { asTasks: 'unless known' });
  const [open, answered] = [
    { question: 'Why?', level: 1 },
    { question: 'Who?', answer: 'Mo' },
  ];
  expect((await preview(open)).dataset.rows).toEqual([open]);
  expect((await preview(answered)).dataset.questions).toHaveLength(1);
  expect((await preview(open, answered)).error).toContain('line 1: the question "Why?" has no answer');
});

test('the order, values and splits of rows are part of the data’s hash', () => {
  const variants = [[], TASKS, TASKS.toReversed(), [{ ...TASKS[0], split: 'dev' }, ...TASKS.slice(1)]];
  expect(new Set(variants.map((rows) => datasetSha256({ questions: [], passages: [], rows }))).size).toBe(4);
});

describe('questions with a split column', () => {
  const csv = (...splits) => `question,answer,split\n${splits.map((split, n) => `Box ${n}?,rye,${split}`).join('\n')}`;
  const read = async (...splits) => (await loadData([file(csv(...splits), 'a.csv')])).dataset;
  const namesIn = (tasks) => tasks.map(({ data }) => data.question).sort();

  test('are placed by it, and by the hash where it is blank', async () => {
    const { train, dev, test } = splitTasks(await read('test', 'test', 'validation', 'Train', 'exclude'));
    expect([train, dev, test].map(namesIn)).toEqual([['Box 3?'], ['Box 2?'], ['Box 0?', 'Box 1?']]);
    const plain = { questions: [{ question: 'Box 0?', answers: ['rye'] }], passages: [] };
    expect(await read('')).toEqual(plain);
  });

  test('keep the split of a run that was started without it', async () => {
    const [marked, blank] = [await read('test', 'dev'), await read('', '')];
    const ofRunOn = (dataset) =>
      datasetOfRun(async () => marked, {
        steps: async () => [0],
        header: async () => ({ config: undefined, dataSha256: datasetSha256(dataset) }),
      });
    expect(await ofRunOn(blank)).toEqual({ ...blank, ignoresSplits: true });
    expect(await ofRunOn(marked)).toBe(marked);
    expect(datasetSha256(marked)).not.toBe(datasetSha256(await read('dev', 'test')));
  });
});
