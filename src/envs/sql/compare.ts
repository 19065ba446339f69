/** Whether a query's rows are the gold query's. */
import type { Cell } from '../../core/query-result';

/** Sums of the same numbers in another order differ in their last digits. */
const DIGITS = 10;

/** Numbers are equal by value, so 3 is 3.0. Text never equals a number, and its case matters. */
function keyOf(cell: Cell): string {
  if (typeof cell === 'number') return String(Number.isInteger(cell) ? cell : Number(cell.toPrecision(DIGITS)));
  if (cell instanceof Uint8Array) return `[${cell}]`;
  return typeof cell === 'string' ? JSON.stringify(cell) : String(cell);
}

const LITERALS_AND_COMMENTS = /'[^']*'|"[^"]*"|`[^`]*`|\[[^\]]*\]|--[^\n]*|\/\*.*?(\*\/|$)/gs;

/** Whether the outermost query has `ORDER BY`. One in a subquery or a window says nothing of the result's order. */
export function isOrdered(query: string): boolean {
  let depth = 0;
  for (const [token] of query.replace(LITERALS_AND_COMMENTS, ' ').matchAll(/[()]|\border\s+by\b/gi)) {
    if (token === '(') depth++;
    else if (token === ')') depth--;
    else if (depth === 0) return true;
  }
  return false;
}

/** Repeated rows count once, and the columns may stand in any order. Rows must be in the same order only if `ordered`. */
export function sameRows(given: readonly Cell[][], gold: readonly Cell[][], ordered: boolean): boolean {
  if (given.length === 0 || given[0].length !== gold[0]?.length) return false;
  const [ours, theirs] = [given, gold].map((rows) => rows.map((row) => row.map(keyOf)));
  const projected = (rows: string[][], columns: readonly number[]): string => {
    const distinct = [...new Set(rows.map((row) => columns.map((column) => row[column]).join()))];
    return (ordered ? distinct : distinct.sort()).join('\n');
  };
  const columns = [...theirs[0].keys()];
  if (projected(ours, columns) === projected(theirs, columns)) return true;
  // Each gold column in turn takes the first of ours under which the rows still agree.
  const matched: number[] = [];
  for (const column of columns) {
    const wanted = projected(theirs, columns.slice(0, column + 1));
    const match = columns.find((own) => !matched.includes(own) && projected(ours, [...matched, own]) === wanted);
    if (match === undefined) return false;
    matched.push(match);
  }
  return true;
}
