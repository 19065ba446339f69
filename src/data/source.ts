/** What the reader of every format gives: rows as JSON values, each with its place in the file. */
import { isFields, readJson, type Value } from './json';
import { MAX_DEPTH } from './limits';
import { errorAt, type Place } from './place';

export interface PlacedRow {
  value: Value;
  place: Place;
}

/** Of a CSV file or a sheet. */
export interface Line {
  cells: string[];
  place: Place;
}

/** What a reader finds out on the way. It is kept when the reading fails, so that columns can then be mapped. */
export interface Findings {
  format: string;
  /** As the file spells them, each with the field that it is read as. */
  columns: { name: string; field?: string }[];
  /** All that was left out or interpreted. */
  notes: string[];
}

export function* jsonRows(file: string, text: string): Generator<PlacedRow> {
  for (const { value, line } of readJson(file, text)) yield { value, place: { file, line } };
}

/** A row of a format that has no columns to count in. */
export function rowAt(place: Place, entries: [string, Value][]): PlacedRow {
  return { value: { line: place.line, column: 0, entries }, place };
}

function isNotFinite(data: unknown): boolean {
  return Array.isArray(data) ? data.some(isNotFinite) : typeof data === 'number' && !Number.isFinite(data);
}

/** Parsed data as a value. What JSON cannot hold exactly becomes text. A cell lies two deep in its row at most. */
export function valueAt(place: Place, data: unknown, depth = 2): Value {
  if (depth > MAX_DEPTH) throw errorAt(place, `values are nested more than ${MAX_DEPTH} deep. Mend or remove the row.`);
  if (data === null || data === undefined) return null;
  if (typeof data === 'string' || typeof data === 'boolean') return data;
  if (typeof data === 'number') return Number.isFinite(data) ? data : null;
  if (typeof data === 'bigint' && Number.isSafeInteger(Number(data))) return Number(data);
  if (data instanceof Date) return data.toJSON()?.replace(/(T00:00:00)?(\.000)?Z$/, '') ?? null;
  if (data instanceof Uint8Array) return new TextDecoder().decode(data);
  if (Array.isArray(data)) return data.map((item) => valueAt(place, item, depth + 1));
  if (typeof data !== 'object') return String(data);
  const entries = Object.entries(data).map(([key, field]): [string, Value] => [key, valueAt(place, field, depth + 1)]);
  return { line: place.line, column: 0, entries, ...(Object.values(data).some(isNotFinite) && { notFinite: true }) };
}

/** Of all its text. A file can use one long text many times, so this may be far more than the file's size. */
export function lengthOf(value: Value): number {
  if (typeof value === 'string') return value.length;
  if (Array.isArray(value)) return value.reduce((sum: number, item) => sum + lengthOf(item), 0);
  return isFields(value) ? value.entries.reduce((sum, [, field]) => sum + lengthOf(field), 0) : 0;
}

/** The first few of a list, for a message. */
export function someOf(items: readonly (string | number)[], most = 12): string {
  const shown = items.slice(0, most).map((item) => String(item).slice(0, 60));
  return `${shown.join(', ')}${items.length > most ? ` and ${items.length - most} more` : ''}`;
}
