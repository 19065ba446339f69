import { readFileSync } from 'node:fs';
import { gzipSync } from 'fflate';
import { describe, expect, test } from 'vitest';
import { readDataset } from '../../../src/data';
import { checkSizes } from '../../../src/data/limits';
import { loadData } from '../../../src/data/load';
import { Pool } from '../../../src/data/pool';
import { jsonRows } from '../../../src/data/source';
import { DATASET, file, lines, ROWS, refusal } from './files';

const fixture = (name) => readFileSync(new URL(`fixtures/${name}`, import.meta.url));
const attempt = (content, name, columns?) => loadData([file(content, name)], { columns, convert: true });

/** What the page stores must read the same, also when it is picked again with the same mapping. */
async function load(content, name, columns?) {
  const { dataset, converted, previews, error } = await attempt(content, name, columns);
  expect(error).toBeUndefined();
  expect(readDataset(converted)).toEqual(dataset);
  expect(await loadData(converted, { columns })).toEqual(expect.objectContaining({ dataset }));
  return { dataset, ...dataset, notes: previews[0].notes };
}

const CELLS = ROWS.map(({ question, answers, ctxs }) => [question, answers[0], ctxs[0].title, ctxs[0].text]);
const quoted = (cell) => `"${cell.replaceAll('"', '""')}"`;
const table = (separator, header = ['question', 'answer', 'title', 'text']) =>
  [header, ...CELLS].map((cells) => `${cells.map(quoted).join(separator)}\n`).join('');
const CSV = table(',');
const windows1252 = (text) =>
  Buffer.from(text.replaceAll('’', '\x92').replaceAll('–', '\x96').replaceAll('€', '\x80'), 'latin1');

describe('a table', () => {
  test.each([
    ['a.csv', CSV],
    ['a.tsv', table('\t')],
    ['semicolons.csv', `sep=;\r\n${table(';').replaceAll('\n', '\r\n')}`],
    ['spaces.csv', table(', ')],
    ['bom.csv', `\ufeff${CSV}`],
    ['windows.csv', windows1252(CSV)],
    ['unicode.txt', Buffer.from(`\ufeff${table('\t')}`, 'utf16le')],
    ['empty-rows.csv', `\n${CSV.replaceAll('\n', '\n,,,\n\n')}`],
    ['headings.csv', table(',', [' QUESTION* ', 'Answer(s)', 'Title:', 'Passage'])],
    ['a.csv.gz', gzipSync(Buffer.from(CSV))],
    ['misnamed.json', CSV],
    ['json.csv', lines(...ROWS)],
    ['json.txt', lines(...ROWS)],
    ['a.parquet', fixture('mill.parquet')],
    ['download', fixture('mill.xlsx')],
  ])('%s reads like the clean JSON', async (name, content) => {
    expect((await load(content, name)).dataset).toEqual(DATASET);
  });

  test('lines that are no rows are named', async () => {
    const { dataset, notes } = await load(`The mill, 1871\n\n${CSV}${CSV.split('\n')[0]}`, 'a.csv');
    expect(dataset).toEqual(DATASET);
    expect(notes).toEqual([expect.stringMatching(/line 1: above/), expect.stringMatching(/line 7: the header again/)]);
  });

  test.each([
    ['["a", "b"]', ['a', 'b']],
    [`['it\\'s', "Zo\\xeb's"]`, ["it's", "Zoë's"]],
    ["['a' 'b']", ['a', 'b']],
    ["{'text': array(['a'], dtype=object), 'answer_start': array([3], dtype=int32)}", ['a']],
    ['[]', []],
    ['[0, 1]', ['[0, 1]']],
    ['007', ['007']],
    ['a; b', ['a; b']],
  ])('the answer cell %s', async (cell, answers) => {
    const { questions } = await load(`question,answers\nwhy,${quoted(cell)}`, 'a.csv');
    expect(questions).toEqual([{ question: 'why', answers }]);
  });

  test('numbered answers, and questions and passages in one table', async () => {
    const { dataset } = await load('question,answer 1,answer 2,answerable,text\nwhy,a,b,,\nhow,,,no,\n,,,,T', 'a.csv');
    expect(dataset).toEqual({
      questions: [
        { question: 'why', answers: ['a', 'b'] },
        { question: 'how', answers: [] },
      ],
      passages: [{ title: '', text: 'T' }],
    });
  });

  test('a last letter in Windows-1252 is kept', async () => {
    expect((await load(windows1252('question,answer\nwhere,café'), 'a.csv')).questions[0].answers).toEqual(['café']);
  });

  test('a TSV file that quotes nothing keeps its quotes', async () => {
    const { passages } = await load('id\ttext\ttitle\n1\t"Rye" is a song.\tRye\n2\tIt is "old".\tMill\n', 'a.tsv');
    expect(passages.map(({ text }) => text)).toEqual(['"Rye" is a song.', 'It is "old".']);
  });

  test.each([
    ['question,answer\n"two\nlines",a\nwhy, or how,a\n', /^a\.csv, line 4: the row has 3 cells/],
    ['question,answer\nwhy,a\nhow,\n', /^a\.csv, line 3: the question "how" has no answer/],
    ['question,answer\nwhy,"a\nhow,b\n', /^a\.csv, line 2: a cell opens with a double quote/],
    ['question,answer\nwhy,"[""a"", "\n', /^a\.csv, line 2: "answer" looks like a list/],
    ['question,Question,answer\nwhy,how,a\n', /^a\.csv, line 2: "question" is given twice/],
    ['Frage;Antwort\nwarum, wozu, wie;a\n', /^a\.csv, line 1: .*the columns: Frage, Antwort/],
    ['question,answer\n', /no questions and no passages/],
    [Buffer.from('question,answer\nZoë,café').subarray(0, -1), /cut off/],
  ])('bad table %#: the file, the line and the cause', async (content, message) => {
    expect((await attempt(content, 'a.csv')).error).toMatch(message);
  });
});

describe('columns', () => {
  const MAP = 'question=Frage, answers=Antwort, kurz, title=name, text=Question';
  const HEADER = ['Frage', 'Antwort, kurz', 'Name', 'Question'];

  test('are mapped in a table and in JSON, over what their names say', async () => {
    const rows = CELLS.map((cells) => Object.fromEntries(cells.map((cell, index) => [HEADER[index], cell])));
    expect((await load(table(';', HEADER), 'a.csv', MAP)).dataset).toEqual(DATASET);
    expect((await load(JSON.stringify({ data: rows }), 'a.json', MAP)).dataset).toEqual(DATASET);
  });

  test('leave other files alone', async () => {
    const files = [file('Frage,Antwort\nwhy,a', 'a.csv'), file(lines(...ROWS))];
    const { dataset } = await loadData(files, { columns: 'question=Frage, answers=Antwort' });
    expect(dataset.questions).toEqual([{ question: 'why', answers: ['a'] }, ...DATASET.questions]);
  });

  test('a wrong mapping is refused', async () => {
    expect((await attempt(CSV, 'a.csv', 'title=Titel')).error).toMatch(
      /no file has a column "Titel".*question, answer/,
    );
    await expect(attempt(CSV, 'a.csv', 'Frage=question')).rejects.toThrow(/FIELD=COLUMN/);
  });
});

test('a workbook: every sheet is read or named, and cells read as they show', async () => {
  const plain = await load(fixture('mill.xlsx'), 'a.xlsx');
  expect(plain.notes.join('\n')).toMatch(/"About": not read.*"Mill", row 1: above.*"Figures": not read/s);
  const { questions, notes } = await load(fixture('mill.xlsx'), 'a.xlsx', 'question=Frage, answers=Antwort');
  expect(questions.slice(3).map(({ answers }) => answers[0])).toEqual(['0.3', '1871-03-04']);
  expect(notes.at(-1)).toMatch(/"Figures", row 5: a date/);
  expect((await attempt(fixture('mill.xlsx'), 'a.xlsx', 'question=Frage')).error).toMatch(
    /^a\.xlsx, sheet "Figures", row 3: the question "share" has no answer/,
  );
});

test.each(['mill.xlsx', 'mill.parquet', 'mill.pdf'])('half of %s is refused', async (name) => {
  const bytes = fixture(name);
  expect((await attempt(bytes.subarray(0, bytes.length >> 1), name)).error).toMatch(/^mill.*cut off or damaged/);
});

describe('a document', () => {
  test('PDF: a page with no text is named', async () => {
    const { passages, notes } = await load(fixture('mill.pdf'), 'docs/mill.pdf');
    expect(passages).toEqual([{ title: 'mill', text: 'Zoë Brandt runs the café.\n\nThe mill was built in 1871.' }]);
    expect(notes).toEqual([expect.stringContaining('page 2: no text')]);
  });

  test('padding, line ends and no-break spaces do not matter', async () => {
    const { passages } = await load('\ufeffThe\u00a0mill. \r\n\tOld.\r\n \r\n\r\nRye. ', 'a.txt');
    expect(passages).toEqual([{ title: 'a', text: 'The mill.\nOld.\n\nRye.' }]);
  });

  test('Markdown is cut at headings, but not at those in code', async () => {
    const text = '[Home](a)\n# Mill\n## Rye\nIt grinds.\n```sh\n# no heading\n```\n## Bare\n\nQuay\n====\nTea.';
    expect((await load(text, 'notes.md')).passages).toEqual([
      { title: 'notes', text: '[Home](a)' },
      { title: 'Mill / Rye', text: 'It grinds.\n```sh\n# no heading\n```' },
      { title: 'Mill / Bare', text: 'Bare' },
      { title: 'Quay', text: 'Tea.' },
    ]);
  });

  test.each([
    [(index) => `Question ${index}, it seems, is about the old mill. `, '.'],
    [(index) => `第${index}の水車小屋はコーヒー豆を挽いていた。`, '。'],
  ])('text %# is cut between sentences, and loses nothing', async (sentence, stop) => {
    const text = Array.from({ length: 60 }, (_, index) => sentence(index)).join('');
    const texts = (await load(text, 'a.txt')).passages.map((passage) => passage.text);
    expect(texts.length).toBeGreaterThan(4);
    expect(texts.filter((passage) => !passage.endsWith(stop))).toEqual([]);
    expect(texts.join(stop === '.' ? ' ' : '')).toBe(text.trim());
  });
});

test('past a limit, the reading stops at once', () => {
  const text = `${lines({ text: 'a' }, { text: 'a' }, { text: 'b' }, { text: 'c' })}not JSON`;
  expect(refusal(() => new Pool(2).add('a', jsonRows('a', text)))).toMatch(/^a, line 4: .*limit of 2 passages/);
  const sizes = ['a', 'b'].map((name) => ({ name, size: 200 * 2 ** 20 }));
  expect(refusal(() => checkSizes(sizes))).toMatch(/^b: .*256 MiB/);
});
