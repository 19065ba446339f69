/** Undoes what Parquet's types do to nested values, so that they read as they did in JSON. */
import type { SchemaTree } from 'hyparquet';
import { isJsonObject } from '../core/json';

/** A key that was null is dropped, or an integer is too large for a number and will be text. */
export type Change = 'null' | 'integer';

/** The shortest decimal that gives this 32-bit number, so that 0.1 does not become 0.10000000149011612. */
function asWritten(single: number): number {
  for (let digits = 1; digits < 9; digits++) {
    const short = Number(single.toPrecision(digits));
    if (Math.fround(short) === single) return short;
  }
  return single;
}

/** A list's items lie under a repeated group, in which most writers put one more level. */
function itemsOf(list: SchemaTree): SchemaTree {
  if (list.element.converted_type !== 'LIST') return list;
  const [repeated] = list.children;
  return repeated.children.length === 1 ? repeated.children[0] : repeated;
}

/**
 * A struct has every key that any of its rows has, and null where a row lacked one. Those keys go. A null in a list,
 * a map or a column of JSON was written as one, and stays.
 */
export function restored(value: unknown, node: SchemaTree, onChange: (change: Change) => void): unknown {
  const { element, children } = node;
  if (element.converted_type === 'JSON' || element.logical_type?.type === 'VARIANT') return value;
  if (Array.isArray(value)) return value.map((item) => restored(item, itemsOf(node), onChange));
  if (typeof value === 'bigint' && !Number.isSafeInteger(Number(value))) onChange('integer');
  if (typeof value === 'number' && element.type === 'FLOAT') return asWritten(value);
  if (children.length === 0 || !isJsonObject(value)) return value;
  const ofMap = element.converted_type === 'MAP' ? children[0].children[1] : undefined;
  const entries = Object.entries(value).filter(([, field]) => ofMap || (field !== null && field !== undefined));
  if (entries.length < children.length && !ofMap) onChange('null');
  return Object.fromEntries(
    entries.map(([key, field]) => {
      const child = ofMap ?? children.find((each) => each.element.name === key);
      return [key, child ? restored(field, child, onChange) : field];
    }),
  );
}
