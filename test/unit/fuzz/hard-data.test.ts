/** Small data files that ask for much work or memory. The long ones would take minutes in quadratic time. */
import { deflateSync } from 'node:zlib';
import { strToU8, unzipSync, zipSync } from 'fflate';
import { parquetMetadata } from 'hyparquet';
import { parquetHeader } from 'hyparquet/src/column.js';
import { describe, expect, test } from 'vitest';
import { loadData } from '../../../src/data/load';
import { PARQUET } from '../../fuzz/data';
import { nested } from '../../fuzz/property';
import { inlineCell, pageOf, pdf, sheetRows, workbook } from '../../fuzz/writers';
import { file, lines } from '../data/files';

const load = (name, content) => loadData([file(content, name)], { convert: true });
const many = (count: number, item: (index: number) => string) => Array.from({ length: count }, (_, i) => item(i));
const MIB = 'a'.repeat(2 ** 20);
const TOO_LARGE = /when unpacked: it is larger than 256 MiB/;

describe('text', () => {
  const answer = (cell: string) => `question\tanswer\nwhy\t${cell}`;
  const chat = (tools: string) =>
    lines({
      messages: [
        { role: 'user', content: 'a' },
        { role: 'assistant', content: 'b' },
      ],
      tools,
    });
  const paragraphs = Array(300).fill({ context: 'a', qas: [] });

  test.each([
    ['quotes that never close', 'a.tsv', () => answer(`['${"\\'".repeat(300_000)}]`), /looks like a list/],
    ['many dtypes', 'a.tsv', () => answer(`['a'${',dtype='.repeat(200_000)}]`), /looks like a list/],
    ['a deep cell', 'a.tsv', () => answer(`["a",${nested(2000)}]`), /line 2: .*more than 100 deep/],
    ['deep JSON in a string', 'a.jsonl', () => chat(`[{"name":"a","parameters":{"a":${nested(2000)}}}]`), /100 deep/],
    ['one title over many paragraphs', 'a.json', () => lines({ title: MIB, paragraphs }), TOO_LARGE],
    [
      'a gzip header with no end',
      'a.gz',
      () => Buffer.alloc(2 ** 27, 1).fill('\x1f\x8b\b\b', 0, 4, 'latin1'),
      /damaged/,
    ],
  ])('with %s is refused', async (_, name, content, message) => {
    expect((await load(name, content())).error).toMatch(message);
  });

  test('keeps a run of marks that no script has', async () => {
    const text = `a${'\u0301\u0323'.repeat(500_000)}`;
    expect((await load('a.jsonl', lines({ text }))).dataset.passages[0].text === text).toBe(true);
  });

  test('a long heading over many others is not copied for each', async () => {
    const { error } = await loadData([file(`# ${MIB}\n${'## a\n'.repeat(20_000)}`, 'a.md')]);
    expect(error).toMatch(TOO_LARGE);
  });
});

describe('a workbook', () => {
  const HEADER = sheetRows([['text']]);
  const shared = many(300, (i) => `<row r="${i + 2}"><c r="A${i + 2}" t="s"><v>0</v></c></row>`).join('');
  const plain = () => Buffer.from(workbook(sheetRows([['text'], ['rye']])));

  function withSize(size: number) {
    const zip = Buffer.from(zipSync(unzipSync(plain())));
    zip.writeUInt32LE(size, zip.indexOf('PK\x01\x02') + 24);
    return zip;
  }

  function withDirectory(change: (zip: Buffer) => void) {
    const zip = plain();
    change(zip);
    return zip;
  }

  test.each([
    ['a changed name', () => withDirectory((zip) => zip.write('y', zip.lastIndexOf('Strings.xml') + 8)), /misplaced/],
    ['too low a count of parts', () => withDirectory((zip) => zip.writeUInt16LE(3, zip.length - 12)), /is missing/],
    ['a far row', () => workbook(`${HEADER}<row r="4294967296"></row>`), /wrong address/],
    ['a far column', () => workbook(`<row r="1">${inlineCell('ZZZZZZZ1', 'a')}</row>`), /wrong address/],
    ['a disguised address', () => workbook(`${HEADER}<x:row a=">" x:r="&#49;e9"></x:row>`), /wrong address/],
    [
      'a cell in its last corner',
      () => workbook(`${HEADER}<row>${inlineCell('XFD1048576', 'a')}</row>`),
      /stray cells/,
    ],
    ['a long tag', () => workbook(`${HEADER}<is${'tz'.repeat(150_000)}>`), /too long/],
    ['a long comment', () => workbook(`${HEADER}<!--${MIB}-->`), /too long/],
    ['one text in many cells', () => workbook(HEADER + shared, MIB), TOO_LARGE],
    ['a changed letter', () => Buffer.from(plain().toString('latin1').replace('rye', 'rue'), 'latin1'), /checksum/],
    ['a part that claims to be small', () => withSize(10), /larger than it says/],
    ['a part that claims to be huge', () => withSize(2 ** 31), TOO_LARGE],
  ])('with %s is refused', async (_, content, message) => {
    expect((await load('a.xlsx', content())).error).toMatch(message);
  });

  test('may have a style in its last column', async () => {
    const book = workbook(`${HEADER}<row r="2000">${inlineCell('A2000', 'rye')}<c r="XFD2000"/></row>`);
    expect((await load('a.xlsx', book)).dataset.passages).toEqual([{ title: '', text: 'rye' }]);
  });
});

describe('Parquet', () => {
  const HUGE = '\xfe\xff\xff\xff\x07';

  test.each(Object.keys(PARQUET).filter((name) => name !== 'mill.parquet'))('%s is read', async (name) => {
    const { dataset, error } = await load(name, PARQUET[name]);
    expect(error).toBeUndefined();
    expect(dataset.questions.map(({ question }) => question)).toEqual(many(24, (i) => `what is in box ${i}`));
    expect(dataset.questions[23].answers).toEqual(['rye', 'oats']);
    expect(dataset.passages).toEqual([0, 1, 2].map((box) => ({ title: `${box}`, text: `Box ${box} holds rye.` })));
  });

  /** `place` is given where the first data page's content starts, and the header of that page. */
  function overwritten(name: string, bytes: string, place: (page: number, file: Buffer, header) => number) {
    const copy = new Uint8Array(PARQUET[name]).buffer;
    const offset = Number(parquetMetadata(copy).row_groups[0].columns[0].meta_data.data_page_offset);
    const reader = { view: new DataView(copy), offset };
    const header = parquetHeader(reader);
    const content = Buffer.from(copy);
    content.write(bytes, place(reader.offset, content, header), 'latin1');
    return content;
  }
  const footer = (_, content: Buffer) => content.length - 8 - content.readUInt32LE(content.length - 8);
  const values = (page: number, _, header) => page + header.data_page_header_v2.definition_levels_byte_length;

  test.each([
    ['a long run of levels', 'none.parquet', HUGE, (page) => page + 4, /longer than its page/],
    ['a long run of indices', 'none-v2.parquet', `\x05${HUGE}`, values, /longer than its page/],
    ['a long run of no bits', 'none-v2.parquet', '\0\xff\xff\xff\x7f', values, /longer than its page/],
    ['huge blocks of deltas', 'none-deltas.parquet', `\x80\x01${HUGE}`, values, /blocks of a wrong size/],
    ['lists of huge lists', 'none.parquet', `\x19${'\xf9\xff\xff\xff\x0f'.repeat(40)}`, footer, /nested too deep/],
    ['a changed letter', 'none-checksums.parquet', 'u', (_, content) => content.indexOf('ox 12'), /checksum/],
  ])('with %s is refused', async (_, name, bytes, place, message) => {
    expect((await load(name, overwritten(name, bytes, place))).error).toMatch(message);
  });

  test('a zstd frame is not given the window that it asks for', async () => {
    const content = overwritten('mill.parquet', '\0\xa0', (page) => page + 4);
    const before = process.memoryUsage().arrayBuffers;
    await load('a.parquet', content);
    expect(process.memoryUsage().arrayBuffers - before).toBeLessThan(2 ** 26);
  });
});

describe('a PDF file', () => {
  const twice = deflateSync(deflateSync(Buffer.alloc(2 ** 24, ' ')));
  const withStreams = (dictionary: string) =>
    Buffer.concat([
      pdf(pageOf('Rye.')),
      ...Array(17)
        .fill([strToU8(`\n<< ${dictionary} >>\nstream\n`), twice])
        .flat(),
    ]);

  test('that unpacks to too much is refused', async () => {
    expect((await load('a.pdf', withStreams('/Filter [/FlateDecode /FlateDecode]'))).error).toMatch(TOO_LARGE);
  });

  test('may hold images of any size', async () => {
    expect((await load('a.pdf', withStreams('/Subtype /Image'))).dataset.passages).toEqual([
      { title: 'a', text: 'Rye.' },
    ]);
  });
});
