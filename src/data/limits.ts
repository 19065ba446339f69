/** How much data is read. Every simulator holds all of it, with an index of its own. */
import { InputError } from '../core/errors';
import { sizeMeter } from '../core/size-meter';
import { isDatabaseName, isLogName } from './databases';

/** Of a file when unpacked, and of all files as they are. Half of the longest string that V8 can hold. */
export const MAX_BYTES = 256 * 2 ** 20;
/** Of all databases together. The trainer and each simulator hold a copy. */
export const MAX_DATABASE_BYTES = 1536 * 2 ** 20;
/** Different ones, in all files together. */
export const MAX_PASSAGES = 250_000;
/** In one table. */
export const MAX_ROWS = 1_000_000;
/** Lines of a text, cells of a table, or values of a Parquet file or of one JSON row or list. Each takes memory. */
export const MAX_PARTS = 20_000_000;
/** Of lists and objects in a row. */
export const MAX_DEPTH = 100;

export function tooLarge(name: string, maxBytes: number = MAX_BYTES): InputError {
  return new InputError(`${name}: it is larger than ${maxBytes / 2 ** 20} MiB. Use a part of the file.`);
}

export function tooManyRows(name: string): InputError {
  return new InputError(`${name}: it has more than ${MAX_ROWS.toLocaleString('en')} rows. Use a part of the file.`);
}

export function checkParts(name: string, count: number, parts: string, remedy = 'Use a part of the file.'): void {
  if (count > MAX_PARTS)
    throw new InputError(`${name}: it has more than ${MAX_PARTS.toLocaleString('en')} ${parts}. ${remedy}`);
}

/** Adds up the bytes or characters that a file yields, and refuses it at the limit. */
export function unpackedMeter(name: string): (size: number) => void {
  return sizeMeter(MAX_BYTES, () => tooLarge(`${name}, when unpacked`));
}

/** How often `item` occurs, without the list that `split` or `filter` would make. */
export function countOf<Item>(within: { indexOf(item: Item, from: number): number }, item: Item): number {
  let count = 0;
  for (let at = within.indexOf(item, 0); at >= 0; at = within.indexOf(item, at + 1)) count++;
  return count;
}

/** Comes before any of the files is read. */
export function checkSizes(files: readonly { name: string; size: number }[]): void {
  let [total, databases] = [0, 0];
  for (const { name, size } of files) {
    if (isDatabaseName(name) || isLogName(name)) {
      databases += size;
      if (databases <= MAX_DATABASE_BYTES) continue;
      const what = databases === size ? 'the database is' : 'with it the databases are';
      throw new InputError(
        `${name}: ${what} larger than ${MAX_DATABASE_BYTES / 2 ** 20} MiB. Use a copy with fewer tables or rows.`,
      );
    }
    if (size > MAX_BYTES) throw tooLarge(name);
    total += size;
    if (total > MAX_BYTES)
      throw new InputError(`${name}: with it the data is larger than ${MAX_BYTES / 2 ** 20} MiB. Use fewer files.`);
  }
}
