/** Parquet. Only the columns that are read get unpacked, so embeddings cost nothing. */
import { parquetMetadata, parquetReadObjects, parquetSchema } from 'hyparquet';
import { compressors } from 'hyparquet-compressors';
import type { DataFile } from '../core/dataset';
import { InputError, isInputError, messageOf } from '../core/errors';
import { cellValue } from './cells';
import { type ColumnMap, entriesFor, holdsData } from './columns';
import { MAX_BYTES, MAX_ROWS, tooLarge, tooManyRows } from './limits';
import type { Place } from './place';
import { type Findings, type PlacedRow, rowAt, valueAt } from './source';
import { columnsOf, unknownColumns } from './table';

export async function parquetRows({ name, bytes }: DataFile, map: ColumnMap, findings: Findings): Promise<PlacedRow[]> {
  const placeOf = (line: number): Place => ({ file: name, line, unit: 'row' });
  try {
    const file = new Uint8Array(bytes).buffer;
    const metadata = parquetMetadata(file);
    if (metadata.num_rows > MAX_ROWS) throw tooManyRows(name);
    const cells = parquetSchema(metadata).children.map(({ element }) => element.name);
    const fields = map.fieldsOf(cells, true);
    findings.columns = columnsOf({ cells, fields });
    if (!holdsData(fields)) throw unknownColumns({ cells, place: placeOf(1) });

    const columns = cells.filter((_, index) => fields[index]);
    const size = metadata.row_groups
      .flatMap((group) => group.columns)
      .filter(({ meta_data }) => columns.includes(meta_data?.path_in_schema[0] ?? ''))
      .reduce((sum, { meta_data }) => sum + Number(meta_data?.total_uncompressed_size), 0);
    if (size > MAX_BYTES) throw tooLarge(`${name}, when unpacked`);

    const records = await parquetReadObjects({ file, metadata, columns, compressors });
    return records.map((record, index) => {
      const place = placeOf(index + 1);
      const values = fields.map((field, column) => {
        const value = valueAt(place.line, record[cells[column]]);
        return field && typeof value === 'string' ? cellValue(value, field, place) : value;
      });
      return rowAt(place, entriesFor(fields, values));
    });
  } catch (error) {
    if (isInputError(error)) throw error;
    throw new InputError(`${name}: the Parquet file is cut off or damaged (${messageOf(error)}). Download it again.`);
  }
}
