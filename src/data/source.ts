/** What the reader of every format gives: rows as JSON values, each with its place in the file. */
import { readJson, type Value } from './json';
import type { Place } from './place';

export interface PlacedRow {
  value: Value;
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

/** Parsed data as a value. What JSON cannot hold exactly becomes text. */
export function valueAt(line: number, data: unknown): Value {
  if (data === null || data === undefined) return null;
  if (typeof data === 'string' || typeof data === 'boolean') return data;
  if (typeof data === 'number') return Number.isFinite(data) ? data : null;
  if (data instanceof Date) return data.toJSON()?.replace(/(T00:00:00)?(\.000)?Z$/, '') ?? null;
  if (data instanceof Uint8Array) return new TextDecoder().decode(data);
  if (Array.isArray(data)) return data.map((item) => valueAt(line, item));
  if (typeof data !== 'object') return String(data);
  return { line, column: 0, entries: Object.entries(data).map(([key, field]) => [key, valueAt(line, field)]) };
}

/** The first few of a list, for a message. */
export function someOf(items: readonly (string | number)[], most = 12): string {
  const shown = items.slice(0, most).map((item) => String(item).slice(0, 60));
  return `${shown.join(', ')}${items.length > most ? ` and ${items.length - most} more` : ''}`;
}
