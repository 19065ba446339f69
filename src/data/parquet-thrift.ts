/** A dry walk through Parquet's Thrift structures. hyparquet makes room for a list before it reads any of it. */
import type { DataReader } from 'hyparquet';
import { readVarInt } from 'hyparquet/src/thrift.js';

const [TRUE, FALSE, BYTE, I16, I32, I64, DOUBLE, BINARY, LIST, STRUCT] = [1, 2, 3, 4, 5, 6, 7, 8, 9, 12];
const MAX_DEPTH = 32;

function take(reader: DataReader, length: number): void {
  reader.offset += length;
  if (length < 0 || reader.offset > reader.view.byteLength) throw new Error('a field is longer than the file');
}

function skip(reader: DataReader, type: number, depth: number): void {
  const next = (): number => reader.view.getUint8(reader.offset++);
  if (depth > MAX_DEPTH) throw new Error('its metadata is nested too deep');
  if (type === BYTE || type === DOUBLE) take(reader, type === BYTE ? 1 : 8);
  else if (type === I16 || type === I32 || type === I64) readVarInt(reader);
  else if (type === BINARY) take(reader, readVarInt(reader));
  else if (type === LIST) {
    const head = next();
    const item = (head & 15) === TRUE || (head & 15) === FALSE ? BYTE : head & 15;
    const size = head >> 4 === 15 ? readVarInt(reader) >>> 0 : head >> 4;
    for (let index = 0; index < size; index++) skip(reader, item, depth + 1);
  } else if (type === STRUCT) {
    for (let head = next(); (head & 15) !== 0; head = next()) {
      if (head >> 4 === 0) readVarInt(reader);
      skip(reader, head & 15, depth + 1);
    }
  } else if (type !== TRUE && type !== FALSE) throw new Error('a field is of an unknown type');
}

/** The reader stays where it is. */
export function checkStruct(reader: DataReader): void {
  skip({ ...reader }, STRUCT, 0);
}

export function checkFooter(file: ArrayBuffer): void {
  const view = new DataView(file);
  const end = file.byteLength - 8;
  const offset = end < 0 ? -1 : end - view.getUint32(end, true);
  if (offset < 0) throw new Error('it has no footer');
  checkStruct({ view, offset });
}
