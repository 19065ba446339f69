/** CSV and TSV. The separator is the one under which a header can be read. */
import Papa from 'papaparse';
import type { ColumnMap } from './columns';
import { checkParts, countOf, MAX_ROWS, tooManyRows } from './limits';
import { errorAt } from './place';
import type { Findings, Line, PlacedRow } from './source';
import { columnsOf, HEADER_LINES, type Header, headerOf, tableRows, unknownColumns, widthOf } from './table';

const FORMATS: Record<string, string> = { ',': 'CSV', '\t': 'TSV', ';': 'CSV with semicolons', '|': 'CSV with bars' };
/** Enough for a header, and little to parse once for each separator. */
const HEAD_CHARACTERS = 2 ** 16;

export interface Layout {
  delimiter: string;
  header: Header;
}

/** After `a, "b, c"` is typed by hand, the quotes are meant as quotes. */
function withoutPadding(text: string, delimiter: string): string {
  if (!text.includes(`${delimiter} `)) return text;
  const quotedCell = new RegExp(`(^|[${delimiter}]) *("[^"]*(?:""[^"]*)*") *(?=[${delimiter}]|$)`, 'gm');
  return text.replace(quotedCell, '$1$2');
}

/** Stops after `most` rows, or at the first with wrong quotes. */
function parse(file: string, padded: string, delimiter: string, most: number): { lines: Line[]; fault?: string } {
  const text = withoutPadding(padded, delimiter);
  const lines: Line[] = [];
  let fault: string | undefined;
  let line = 1;
  Papa.parse<string[]>(text, {
    delimiter,
    newline: '\n',
    step({ data: cells, errors }, parser): void {
      lines.push({ cells, place: { file, line } });
      line += cells.reduce((sum, cell) => sum + countOf(cell, '\n'), 1);
      fault = errors[0]?.code;
      if (fault || lines.length >= most) parser.abort();
    },
  });
  return { lines, fault };
}

export function layoutOf(file: string, text: string, map: ColumnMap): Layout | undefined {
  const layouts = Object.keys(FORMATS).flatMap((delimiter) => {
    const header = headerOf(parse(file, text.slice(0, HEAD_CHARACTERS), delimiter, HEADER_LINES).lines, map);
    return header ? [{ delimiter, header }] : [];
  });
  const asTsv = ({ delimiter }: Layout): number => Number(delimiter === '\t' && /\.tsv(\.gz)?$/i.test(file));
  // Without known names, a header stands above the lines that a wrong separator splits.
  const depth = ({ header }: Layout): number => (widthOf(header) > 1 ? header.place.line : Number.MAX_SAFE_INTEGER);
  return layouts.sort(
    (a, b) =>
      b.header.known - a.header.known ||
      depth(a) - depth(b) ||
      widthOf(b.header) - widthOf(a.header) ||
      asTsv(b) - asTsv(a),
  )[0];
}

/** Many TSV files quote nothing, so that a text may open with a quotation. Then each line is one whole row. */
function unquotedLines(file: string, text: string, header: Header): Line[] | undefined {
  if (countOf(text, '\n') >= MAX_ROWS + HEADER_LINES) throw tooManyRows(file);
  const lines = text.split('\n').map((line, index) => ({ cells: line.split('\t'), place: { file, line: index + 1 } }));
  const fits = (line: Line): boolean => line.cells.length === header.cells.length || widthOf(line) === 0;
  return lines.slice(header.place.line).every(fits) ? lines : undefined;
}

export function csvRows(text: string, { delimiter, header }: Layout, findings: Findings): Iterable<PlacedRow> {
  const { file } = header.place;
  findings.format = FORMATS[delimiter];
  findings.columns = columnsOf(header);
  if (header.known === 0) throw unknownColumns(header);
  checkParts(file, countOf(text, delimiter), 'cells');
  const { lines, fault } = parse(file, text, delimiter, MAX_ROWS + HEADER_LINES);
  if (lines.length >= MAX_ROWS + HEADER_LINES) throw tooManyRows(file);
  if (!fault) return tableRows(lines, header, findings.notes);

  const { place } = lines[lines.length - 1];
  const unquoted = delimiter === '\t' && fault === 'InvalidQuotes' && unquotedLines(file, text, header);
  if (unquoted) {
    findings.notes.push(
      `${file}, line ${place.line}: quotes do not enclose the cell, so all quotes were read as text.`,
    );
    return tableRows(unquoted, header, findings.notes);
  }
  throw errorAt(
    place,
    'a cell opens with a double quote and does not end with one. If the file is not cut off, put the whole cell in quotes, and double each quote inside it.',
  );
}
