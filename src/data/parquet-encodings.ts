/** Checks the lengths inside a Parquet page, which hyparquet loops over and allocates as they are given. */
import type { DataReader, Encoding, ParquetType } from 'hyparquet';
import { deltaBinaryUnpack } from 'hyparquet/src/delta.js';
import { readRleBitPackedHybrid } from 'hyparquet/src/encoding.js';
import { readVarInt } from 'hyparquet/src/thrift.js';

/** Writers fill up their last run of packed values, DuckDB to 256. */
const PADDING = 1024;
const MAX_DELTA_BLOCK = 2 ** 16;

function checkRuns({ view, offset }: DataReader, width: number, count: number): void {
  const reader = { view, offset };
  if (width > 32) throw new Error('a page has values of too many bits');
  for (let left = count; left > 0; ) {
    const head = readVarInt(reader) >>> 0;
    const [isPacked, run] = [head & 1, head >>> 1];
    left -= isPacked ? 8 * run : run;
    if (left < -PADDING) throw new Error('a run of values is longer than its page');
    reader.offset += isPacked ? Math.max(1, run * width) : Math.ceil(width / 8);
  }
}

/** Reads `count` levels, and says how many are the highest. Without a `length`, it stands before them. */
export function readLevels(reader: DataReader, highest: number, count: number, length?: number): number {
  if (highest === 0) return count;
  const width = 32 - Math.clz32(highest);
  checkRuns({ ...reader, offset: reader.offset + (length === undefined ? 4 : 0) }, width, count);
  const levels = highest > 255 ? new Uint32Array(count) : new Uint8Array(count);
  readRleBitPackedHybrid(reader, width, levels, length);
  let found = 0;
  for (const level of levels) if (level === highest) found++;
  return found;
}

function checkDeltas({ view, offset }: DataReader): void {
  const reader = { view, offset };
  const [block, parts] = [readVarInt(reader), readVarInt(reader)];
  if (!(parts > 0 && block > 0 && block <= MAX_DELTA_BLOCK && block % parts === 0))
    throw new Error('a page has blocks of a wrong size');
}

function totalLength(reader: DataReader, count: number): number {
  checkDeltas(reader);
  const lengths = new Int32Array(count);
  deltaBinaryUnpack(reader, count, lengths);
  if (lengths.some((length) => length < 0)) throw new Error('a text has a negative length');
  return lengths.reduce((sum, length) => sum + length, 0);
}

/** Returns the bytes that the values take beyond the page's own. */
export function checkValues(reader: DataReader, encoding: Encoding, type: ParquetType, count: number): number {
  if (count === 0) return 0;
  if (encoding === 'RLE' && type === 'BOOLEAN') checkRuns({ ...reader, offset: reader.offset + 4 }, 1, count);
  else if (encoding === 'RLE' || encoding.endsWith('_DICTIONARY')) {
    if (encoding === 'RLE' || type === 'BOOLEAN') throw new Error('a page has the wrong encoding for its column');
    const width = reader.view.getUint8(reader.offset++);
    if (width > 0 || reader.offset < reader.view.byteLength) checkRuns(reader, width, count);
  } else if (encoding === 'DELTA_BYTE_ARRAY') return totalLength(reader, count) + totalLength(reader, count);
  else if (encoding.startsWith('DELTA_')) checkDeltas(reader);
  return 0;
}
