/** A query's rows, and the text in which a model reads them. */

/** An integer beyond 2⁵³ is a bigint. */
export type Cell = null | number | bigint | string | Uint8Array;

export interface QueryResult {
  columns: string[];
  rows: Cell[][];
}

/** What `resultText` wrote, for people to see as a table. */
export interface ShownResult {
  columns: string[];
  rows: string[][];
  /** Such as `5 of 51 rows`. */
  count: string;
}

const MAX_CELL_LENGTH = 100;
const SEPARATOR = ' | ';

/** On one line, and cut to `most` characters. */
export function cellText(cell: Cell, most: number = MAX_CELL_LENGTH): string {
  if (cell === null) return 'NULL';
  if (cell instanceof Uint8Array) return `<blob of ${cell.length} bytes>`;
  if (typeof cell === 'number') return String(Number.isInteger(cell) ? cell : Number(cell.toPrecision(10)));
  const characters = [...String(cell).slice(0, 2 * most + 1)];
  const text = characters.slice(0, most).join('') + (characters.length > most ? '…' : '');
  return text.replace(/[\n\r]+/g, ' ');
}

/** The names of the columns, the first `shown` rows and their count, a line each. */
export function resultText({ columns, rows }: QueryResult, shown: number): string {
  const line = (cells: readonly Cell[]): string =>
    cells.map((cell) => cellText(cell).replaceAll('|', '\\|')).join(SEPARATOR);
  const count = `${rows.length > shown ? `${shown} of ` : ''}${rows.length} ${rows.length === 1 ? 'row' : 'rows'}`;
  return [columns, ...rows.slice(0, shown)].map(line).concat(`(${count})`).join('\n');
}

/** Nothing for any other text, such as an error or a result that was cut. */
export function parseResultText(text: string): ShownResult | undefined {
  const lines = text.split('\n');
  const [, count, shown] = /^\(((\d+)(?: of \d+)? rows?)\)$/.exec(lines.pop() ?? '') ?? [];
  if (lines.length !== Number(shown) + 1) return undefined;
  const [columns, ...rows] = lines.map((line) => line.split(SEPARATOR).map((cell) => cell.replaceAll('\\|', '|')));
  return { columns, rows, count };
}
