/** Rows of cells under a header, from a CSV file or a sheet. */
import type { InputError } from '../core/errors';
import { cellValue } from './cells';
import { type ColumnMap, entriesFor, holdsData } from './columns';
import { checkParts } from './limits';
import type { Column } from './paths';
import { errorAt } from './place';
import { cleaned } from './row';
import { type Findings, type Line, type PlacedRow, rowAt, someOf } from './source';
import { linesBesideTasks, taskHeaderIn } from './task-table';

export interface Header extends Line {
  columns: Column[];
  /** What each of `columns` is read as. */
  fields: (string | undefined)[];
  /** How many of its columns are read or, for tasks, how well it fits its rows. With none, it is only the likeliest line. */
  known: number;
  /** Its rows are tasks, whose cells are all kept as text. */
  forTasks: boolean;
}

/** How far down a header is looked for. */
export const HEADER_LINES = 30;

const filled = (cells: readonly string[]): string[] => cells.map((cell) => cell.trim()).filter(Boolean);

/** The first line that names the most columns that we read, or else the first of the widest. */
export function headerOf(lines: readonly Line[], map: ColumnMap): Header | undefined {
  const top = lines.slice(0, HEADER_LINES).filter(({ cells }) => filled(cells).length > 0);
  const asHeader = (line: Line): Header => {
    const cells = line.cells.map((cell) => cell.trim());
    const columns = map.columnsIn(cells);
    const fields = map.fieldsOf(
      columns.map(({ name }) => name),
      true,
    );
    const known = holdsData(fields) ? new Set(fields.filter(Boolean)).size : 0;
    return { ...line, cells, columns, fields, known, forTasks: map.forTasks };
  };
  if (map.forTasks && top.length > 0) {
    const { line, fit } = taskHeaderIn(top);
    return { ...asHeader(line), known: 1 + fit };
  }
  const candidates = top.map(asHeader);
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
  const [above, repeats, short, unnamed]: number[][] = [[], [], [], []];
  const beside = header.forTasks ? linesBesideTasks(lines, header) : undefined;
  for (const line of lines) {
    const { cells, place } = line;
    if (beside?.has(line)) continue;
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
      if (header.forTasks) {
        if (cells.some((cell, index) => !names[index] && cell.trim() !== '')) unnamed.push(place.line);
        yield rowAt(
          place,
          read.map(({ index, field, steps }) => {
            const cell = cells[index] ?? '';
            return [field, steps.length > 0 ? cellValue(cell, field, place, steps) : cleaned(cell)];
          }),
        );
        continue;
      }
      const values = read.map(({ index, field, steps }) => cellValue(cells[index] ?? '', field, place, steps));
      yield rowAt(place, entriesFor(fields, values));
    }
  }
  const note = (numbers: number[], what: string): void => {
    if (numbers.length > 0) notes.push(`${top.file}, ${unit} ${someOf(numbers)}: ${what}.`);
  };
  note(above, 'above the header, and not read');
  note(repeats, 'the header again, and not read');
  for (const [{ place }, kind] of beside ?? []) note([place.line], `a row of ${kind}, and not read`);
  note(unnamed, 'a cell in a column with no name, and not read');
  note(short, 'fewer cells than the header has; the last ones were taken as empty');
}
