/** Rows as the tasks of the user's own environment. Each keeps all its columns, under the names that the file gives them. */
import type { DataFile } from '../core/dataset';
import type { Json, JsonObject } from '../core/json';
import type { ColumnMap } from './columns';
import { type Fields, isFields, type Value } from './json';
import { errorAt, type Place } from './place';
import { composed, Row } from './row';
import { type Entry, WRAPPER_FIELDS } from './shapes';
import { type Findings, jsonRows, type PlacedRow, someOf } from './source';
import { splitCalled } from './splits';
import { headOf } from './text';

/** Opens the JSON Lines in which a run keeps its rows. */
export const STORED_TASKS = '// Tasks converted by Rehearse from ';

export const isStoredTasks = (file: DataFile): boolean => headOf(file).startsWith(STORED_TASKS);

function fieldsOf(value: Value, place: Place): Fields {
  if (isFields(value)) return value;
  throw errorAt(place, 'a task must be an object, such as {"question": "…", "answer": "…"}. Mend or remove it.');
}

/** The lists of a file that is one object around its rows. */
function wrapped({ entries }: Fields, { file }: Place, notes: string[]): Value[] | undefined {
  const isRows = ([name, list]: Fields['entries'][number]): boolean =>
    [...WRAPPER_FIELDS, 'tasks'].includes(name.toLowerCase()) && Array.isArray(list) && list.some(isFields);
  if (!entries.some(isRows)) return undefined;
  const others = entries.filter((entry) => !isRows(entry)).map(([name]) => name);
  if (others.length > 0) notes.push(`${file}: beside the list of rows, and not read: ${someOf(others)}.`);
  return entries.filter(isRows).flatMap(([, list]) => list);
}

/** Of JSON Lines, an array, or one object with a list of rows. */
export function* jsonTasks(file: string, text: string, map: ColumnMap, findings: Findings): Generator<PlacedRow> {
  const values = [...jsonRows(file, text)];
  const seen = new Set<string>();
  for (const { value, place } of values) {
    const inner = values.length === 1 && isFields(value) ? wrapped(value, place, findings.notes) : undefined;
    const list = Array.isArray(value) ? value : inner;
    for (const [index, item] of (list ?? [value]).entries()) {
      const at = list ? { ...place, row: index + 1 } : place;
      const row = fieldsOf(item, at);
      const entries = map.isEmpty ? row.entries : map.entriesIn(row);
      const names = entries.map(([name]) => name);
      const fields = map.fieldsOf(names, false);
      for (const [column, name] of names.entries()) {
        if (!seen.has(name)) findings.columns.push({ name, field: fields[column] });
        seen.add(name);
      }
      const read = entries.flatMap(([, cell], column): Fields['entries'] => {
        const field = fields[column];
        return field === undefined ? [] : [[field, cell]];
      });
      yield { value: { ...row, entries: read }, place: at };
    }
  }
}

/** A long whole number, such as an id, has lost its last digits by now. One such as 6.02e23 has not. */
function isExact(number: number): boolean {
  return Math.abs(number) <= Number.MAX_SAFE_INTEGER || Number(number.toPrecision(12)) === number;
}

function plain(value: Value, name: string, place: Place): Json {
  if (typeof value === 'string') return composed(value);
  if (typeof value === 'number' && !isExact(value))
    throw errorAt(place, `"${name}" is a number with too many digits to keep exactly. Put it in quotes.`);
  if (Array.isArray(value)) return value.map((item) => plain(item, name, place));
  if (!isFields(value)) return value;
  const fields = new Map<string, Json>();
  for (const [key, field] of value.entries) {
    const read = plain(field, key, place);
    if (fields.has(key) && JSON.stringify(fields.get(key)) !== JSON.stringify(read))
      throw errorAt(place, `"${key}" is given twice, with different values. Rename or remove one.`);
    fields.set(key, read);
  }
  return Object.fromEntries(fields);
}

/** Its `split` is `train`, `dev` or `test`, or else it has none. */
export function taskEntry(value: Value, within: Place): Entry {
  const fields = fieldsOf(value, within);
  const cells = new Row({ ...fields, entries: fields.entries.filter(([name]) => name === 'split') }, within);
  const given = cells.text('split');
  const split = splitCalled(given);
  if (given !== '' && !split)
    throw cells.error(
      `"split" is ${JSON.stringify(given.slice(0, 40))}. Write train, dev or test, or rename the column.`,
    );
  const notes = new Set<string>();
  const { split: _given, ...row } = plain(fields, '', cells.place) as JsonObject;
  if (fields.notFinite) notes.add('NaN and Infinity are read as null');
  const isEmpty = Object.values(row).every((cell) => cell === null || cell === '');
  if (isEmpty) notes.add('rows with no values are left out');
  if (split === 'exclude') notes.add('rows whose split is "exclude" are left out');
  if (isEmpty || split === 'exclude') return { questions: [], passages: [], notes };
  return { questions: [], passages: [], row: split ? { ...row, split } : row, notes };
}

export function* storedTasks(file: string, text: string): Generator<PlacedRow> {
  for (const { value, place } of jsonRows(file, text)) for (const row of [value].flat()) yield { value: row, place };
}

/** In a list, a row is never taken for a wrapper around others. */
export function storedLine(row: JsonObject): string {
  return JSON.stringify([row]);
}
