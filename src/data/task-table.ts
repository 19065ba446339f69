/** Which lines of a table are tasks. Its columns may have any names, so only their shape tells them from a title or a total. */
import { fold } from '../core/reading';
import type { Line } from './source';

const MAX_NAME_LENGTH = 80;
const MAX_UNIT_LENGTH = 12;
const TOTAL = /^((grand )?totals?|sum|summe|gesamt|totale?|totaal|合計|合计|итого):?$/i;

const filledIn = ({ cells }: Line): string[] => cells.map((cell) => cell.trim()).filter(Boolean);
const cellAt = ({ cells }: Line, index: number): string => cells[index]?.trim() ?? '';
const isWord = (cell: string): boolean => /\p{L}/u.test(cell);
const isNumber = (cell: string): boolean => /\d/.test(cell) && !isWord(cell);

/**
 * Of lines that are not empty, the first that names a `split` column or is as wide as the rows below it. `fit` counts
 * the lines that are cut into as many cells, which tells the right separator from a wrong one.
 */
export function taskHeaderIn(lines: readonly Line[]): { line: Line; fit: number } {
  const rows = lines.slice(Math.floor(lines.length / 2));
  const usual = rows.map((row) => filledIn(row).length).sort((a, b) => a - b)[Math.floor((rows.length - 1) / 2)];
  function isHeader(line: Line, index: number): boolean {
    const names = filledIn(line);
    if (names.length > 1 && names.some((name) => fold(name) === 'split')) return true;
    // A column may lack a name, as the row numbers of pandas do.
    const unnamed = line.cells.filter(
      (cell, at) => cell.trim() === '' && cellAt(line, at + 1) && rows.every((row) => cellAt(row, at)),
    );
    if (names.length + Math.min(1, unnamed.length) < usual) return false;
    // Below a line that is more than a title, one with a number in it is more likely a row.
    const isFirst = lines.slice(0, index).every((above) => filledIn(above).length < 2);
    return (
      names.every((name) => name.length <= MAX_NAME_LENGTH) && (isFirst ? names.some(isWord) : names.every(isWord))
    );
  }
  const line = lines.slice(0, -1).find(isHeader) ?? lines[0];
  const alike = lines.slice(lines.indexOf(line)).filter(({ cells }) => cells.length === line.cells.length);
  return { line, fit: filledIn(line).length > 1 ? alike.length : 0 };
}

/** Short texts, each over a column of numbers. */
function isUnits(line: Line, others: readonly Line[]): boolean {
  const isUnit = (cell: string, at: number): boolean =>
    cell.length <= MAX_UNIT_LENGTH && !isNumber(cell) && others.every((row) => isNumber(cellAt(row, at)));
  return line.cells.length > 1 && line.cells.every((cell, at) => cell.trim() === '' || isUnit(cell.trim(), at));
}

/** A label and numbers, with text where the others have a number, or a gap where they have a value. */
function isTotals(line: Line, others: readonly Line[]): boolean {
  const [label, ...sums] = filledIn(line);
  if (!TOTAL.test(label) || sums.length === 0 || !sums.every(isNumber)) return false;
  const standsOut = (at: number): boolean =>
    others.every((row) => (cellAt(line, at) === '' ? cellAt(row, at) !== '' : isNumber(cellAt(row, at))));
  return others[0].cells.some((_, at) => !isNumber(cellAt(line, at)) && standsOut(at));
}

/** The first and the last line under the header, if they are no tasks, each with what it is instead. */
export function linesBesideTasks(lines: readonly Line[], header: Line): Map<Line, string> {
  const rows = lines.filter((line) => line.place.line > header.place.line && filledIn(line).length > 0);
  const found = new Map<Line, string>();
  if (rows.length < 3) return found;
  const [first, last] = [rows[0], rows[rows.length - 1]];
  if (isUnits(first, rows.slice(1))) found.set(first, 'units');
  if (isTotals(last, rows.slice(found.size, -1))) found.set(last, 'totals');
  return found;
}
