/**
 * Goes through the pages of a Parquet file before hyparquet does, which trusts every count and size in them and reads no
 * checksum. A worker is no substitute: a few changed bytes fill its heap, which can end a Node process, and ends Chromium's tab.
 */
import CRC32 from 'crc-32';
import type { ColumnMetaData, Compressors, DataReader, FileMetaData, PageHeader, SchemaTree } from 'hyparquet';
import { parquetSchema } from 'hyparquet';
import { parquetHeader } from 'hyparquet/src/column.js';
import { decompressPage } from 'hyparquet/src/datapage.js';
import { getMaxDefinitionLevel, getMaxRepetitionLevel, getTreePath, isFlatColumn } from 'hyparquet/src/schema.js';
import { compressors, decompressZstd } from 'hyparquet-compressors';
import { checkParts, unpackedMeter } from './limits';
import { checkValues, readLevels } from './parquet-encodings';
import { checkStruct } from './parquet-thrift';

/** Without a buffer to fill, zstd allocates whatever size its own header asks for. */
export const codecs: Compressors = {
  ...compressors,
  ZSTD: (input, length) => decompressZstd(input, new Uint8Array(length)),
};

interface Meters {
  bytes(size: number): void;
  values(count: number): void;
}

interface Column {
  meta: ColumnMetaData;
  path: SchemaTree[];
}

const readerOf = ({ buffer, byteOffset, length }: Uint8Array): DataReader => ({
  view: new DataView(buffer, byteOffset, length),
  offset: 0,
});

function within(count: number | undefined, most: number): number {
  if (typeof count === 'number' && Number.isInteger(count) && count >= 0 && count <= most) return count;
  throw new Error('a count or a size is out of range');
}

/** Returns what `checkValues` does. */
function checkData(packed: Uint8Array, header: PageHeader, count: number, { meta, path }: Column): number {
  const [repeats, defined] = [getMaxRepetitionLevel(path), getMaxDefinitionLevel(path)];
  const unpack = (bytes: Uint8Array, size: number): DataReader =>
    readerOf(decompressPage(bytes, size, meta.codec, codecs));
  const { data_page_header: first, data_page_header_v2: second, uncompressed_page_size: size } = header;
  if (header.type === 'DATA_PAGE' && first) {
    const reader = unpack(packed, size);
    readLevels(reader, repeats, count);
    return checkValues(reader, first.encoding, meta.type, readLevels(reader, defined, count));
  }
  if (header.type !== 'DATA_PAGE_V2' || !second) throw new Error('a page is of an unknown kind');
  const repeatBytes = within(second.repetition_levels_byte_length, size);
  const definedBytes = within(second.definition_levels_byte_length, size - repeatBytes);
  const levels = readerOf(packed);
  readLevels(levels, repeats, count, repeatBytes);
  levels.offset = repeatBytes;
  const present = readLevels(levels, defined, count, definedBytes);
  if (isFlatColumn(path) && present !== count - second.num_nulls) throw new Error('a page miscounts its values');
  const [rest, restSize] = [packed.subarray(levels.offset), size - repeatBytes - definedBytes];
  const reader = second.is_compressed && restSize > 0 ? unpack(rest, restSize) : readerOf(rest);
  return checkValues(reader, second.encoding, meta.type, present);
}

function checkChunk(file: Uint8Array, rows: number, column: Column, spend: Meters): void {
  const { meta, path } = column;
  const start = within(Number(meta.dictionary_page_offset || meta.data_page_offset), file.length);
  const chunk = file.subarray(start, start + within(Number(meta.total_compressed_size), file.length));
  const reader = readerOf(chunk);
  const isFlat = isFlatColumn(path);
  let left = isFlat ? rows : Number(meta.num_values);
  if (left < rows) throw new Error('a column lacks some of its rows');
  // This ends where hyparquet's loop does.
  while (reader.offset < chunk.length - 1 && !(isFlat && left === 0)) {
    checkStruct(reader);
    const header = parquetHeader(reader);
    const length = within(header.compressed_page_size, chunk.length - reader.offset);
    const packed = chunk.subarray(reader.offset, reader.offset + length);
    reader.offset += length;
    if (header.crc !== undefined && CRC32.buf(packed) !== (header.crc | 0))
      throw new Error('a page fails its checksum');
    const size = within(header.uncompressed_page_size, 2 ** 31);
    spend.bytes(Math.max(size, length));
    if (header.type === 'DICTIONARY_PAGE') {
      spend.values(within(header.dictionary_page_header?.num_values, size));
      continue;
    }
    const data = header.type === 'DATA_PAGE' ? header.data_page_header : header.data_page_header_v2;
    const count = within(data?.num_values, left);
    left -= count;
    spend.values(count);
    spend.bytes(checkData(packed, header, count, column));
  }
  if (left !== 0) throw new Error('a column lacks some of its rows');
}

/** A limit is an `InputError`. Damage is a plain `Error`, for the caller to word. */
export function checkPages(name: string, file: ArrayBuffer, metadata: FileMetaData, columns: readonly string[]): void {
  const [tree, wanted] = [parquetSchema(metadata), new Set(columns)];
  let values = 0;
  const spend: Meters = {
    bytes: unpackedMeter(name),
    values(count) {
      values += count;
      checkParts(name, values, 'values in the columns that are read');
    },
  };
  for (const group of metadata.row_groups) {
    const rows = within(Number(group.num_rows), 2 ** 31);
    for (const { meta_data: meta } of rows > 0 ? group.columns : []) {
      if (meta && wanted.has(meta.path_in_schema[0]))
        checkChunk(new Uint8Array(file), rows, { meta, path: getTreePath(tree, meta.path_in_schema) }, spend);
    }
  }
}
