/** Parquet. Only the columns that are read get unpacked, so embeddings cost nothing. */
import { parquetMetadata, parquetReadObjects, parquetSchema } from 'hyparquet';
import type { DataFile } from '../core/dataset';
import { InputError, isInputError, messageOf } from '../core/errors';
import { cellValue } from './cells';
import { type ColumnMap, entriesFor, holdsData } from './columns';
import { MAX_ROWS, tooManyRows } from './limits';
import { checkPages, codecs } from './parquet-pages';
import { checkFooter } from './parquet-thrift';
import type { Place } from './place';
import { type Findings, type PlacedRow, rowAt, valueAt } from './source';
import { columnsOf, unknownColumns } from './table';

const placeOf = (file: string, line: number): Place => ({ file, line, unit: 'row' });

/** One at a time, so that the limit on a file's text can stop them. */
function* rowsOf(file: string, records: Record<string, unknown>[], read: Findings['columns']): Generator<PlacedRow> {
  const fields = read.map(({ field }) => field);
  for (const [index, record] of records.entries()) {
    const place = placeOf(file, index + 1);
    const values = read.map(({ name, field = '' }) => {
      const value = valueAt(place, record[name]);
      return typeof value === 'string' ? cellValue(value, field, place) : value;
    });
    yield rowAt(place, entriesFor(fields, values));
  }
}

export async function parquetRows(
  { name, bytes }: DataFile,
  map: ColumnMap,
  findings: Findings,
): Promise<Iterable<PlacedRow>> {
  try {
    const file = new Uint8Array(bytes).buffer;
    checkFooter(file);
    const metadata = parquetMetadata(file);
    if (metadata.row_groups.reduce((rows, group) => rows + Math.abs(Number(group.num_rows)), 0) > MAX_ROWS)
      throw tooManyRows(name);
    const cells = parquetSchema(metadata).children.map(({ element }) => element.name);
    const fields = map.fieldsOf(cells, true);
    findings.columns = columnsOf({ cells, fields });
    if (!holdsData(fields)) throw unknownColumns({ cells, place: placeOf(name, 1) });

    const read = findings.columns.filter(({ field }) => field);
    const columns = read.map((column) => column.name);
    checkPages(name, file, metadata, columns);
    return rowsOf(name, await parquetReadObjects({ file, metadata, columns, compressors: codecs }), read);
  } catch (error) {
    if (isInputError(error)) throw error;
    throw new InputError(`${name}: the Parquet file is cut off or damaged (${messageOf(error)}). Download it again.`);
  }
}
