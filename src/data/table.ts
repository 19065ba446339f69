/** Rows of cells under a header, from a CSV file or a sheet. */
import type { InputError } from '../core/errors';
import { cellValue } from './cells';
import { type ColumnMap, entriesFor, holdsData } from './columns';
import { checkParts } from './limits';
import type { Column } from './paths';
import { errorAt, type Place } from './place';
import { type Findings, type PlacedRow, rowAt, someOf } from './source';

export interface Line {
  cells: string[];
  place: Place;
}

export interface Header extends Line {
  columns: Column[];
  /** What each of `columns` is read as. */
  fields: (string | undefined)[];
  /** How many of its columns are read. With none, it is only the likeliest line. */
  known: number;
}

/** How far down a header is looked for. */
export const HEADER_LINES = 30;

const filled = (cells: readonly string[]): string[] => cells.map((cell) => cell.trim()).filter(Boolean);

/** The first line that names the most columns that we read, or else the first of the widest. */
export function headerOf(lines: readonly Line[], map: ColumnMap): Header | undefined {
  const candidates = lines
    .slice(0, HEADER_LINES)
    .filter(({ cells }) => filled(cells).length > 0)
    .map((line): Header => {
      const cells = line.cells.map((cell) => cell.trim());
      const columns = map.columnsIn(cells);
      const fields = map.fieldsOf(
        columns.map(({ name }) => name),
        true,
      );
      return { ...line, cells, columns, fields, known: holdsData(fields) ? new Set(fields.filter(Boolean)).size : 0 };
    });
  return candidates.sort((a, b) => b.known - a.known || (a.known > 0 ? 0 : widthOf(b) - widthOf(a)))[0];
}

export function widthOf({ cells }: Line): number {
  return filled(cells).length;
}

export function columnsOf({ columns, fields }: Pick<Header, 'columns' | 'fields'>): Findings['columns'] {
  return columns.map(({ name }, index) => ({ name, field: fields[index] })).filter(({ name }) => name !== '');
}

export function unknownColumns({ cells, place }: Line): InputError {
  return errorAt(
    place,
    `no column is named "question" or "text" (the columns: ${someOf(filled(cells))}). Add a header with those names, or map the columns, as in "question=Frage, answers=Antwort".`,
  );
}

export function* tableRows(lines: readonly Line[], header: Header, notes: string[]): Generator<PlacedRow> {
  const top = header.place;
  const unit = top.unit ?? 'line';
  const width = header.cells.reduce((last, cell, index) => (cell === '' ? last : index + 1), 0);
  const names = header.cells.slice(0, width);
  const read = header.columns.flatMap((column, at) =>
    header.fields[at] ? { ...column, field: header.fields[at] } : [],
  );
  const fields = read.map(({ field }) => field);
  let rows = 0;
  const [above, repeats, short]: number[][] = [[], [], []];
  for (const { cells, place } of lines) {
    if (place.line === top.line || cells.every((cell) => cell.trim() === '')) continue;
    checkParts(top.file, ++rows * width, 'cells');
    if (place.line < top.line) above.push(place.line);
    else if (names.every((name, index) => name === (cells[index] ?? '').replace('\ufeff', '').trim()))
      repeats.push(place.line);
    else {
      // In a sheet, a cell beside the table cannot have shifted the others.
      if (unit === 'line' && filled(cells.slice(width)).length > 0) {
        throw errorAt(
          place,
          `the row has ${cells.length} cells, but the header has ${width}. Put a text that holds the separator in double quotes, or name the column.`,
        );
      }
      if (cells.length < width) short.push(place.line);
      const values = read.map(({ index, field, steps }) => cellValue(cells[index] ?? '', field, place, steps));
      yield rowAt(place, entriesFor(fields, values));
    }
  }
  const note = (numbers: number[], what: string): void => {
    if (numbers.length > 0) notes.push(`${top.file}, ${unit} ${someOf(numbers)}: ${what}.`);
  };
  note(above, 'above the header, and not read');
  note(repeats, 'the header again, and not read');
  note(short, 'fewer cells than the header has; the last ones were taken as empty');
}
