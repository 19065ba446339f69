/** Parquet. Only the columns that are read get unpacked, so embeddings cost nothing. */
import { parquetMetadata, parquetReadObjects, parquetSchema, type SchemaTree } from 'hyparquet';
import type { DataFile } from '../core/dataset';
import { InputError, isInputError, messageOf } from '../core/errors';
import { fold } from '../core/reading';
import { cellValue } from './cells';
import { type ColumnMap, entriesFor, holdsData, roleOf } from './columns';
import type { Value } from './json';
import { legacyValue } from './legacy';
import { MAX_ROWS, tooManyRows } from './limits';
import { checkPages, codecs } from './parquet-pages';
import { checkFooter } from './parquet-thrift';
import { type Change, restored } from './parquet-values';
import { valueIn } from './paths';
import type { Place } from './place';
import { HELD_ANSWER_FIELDS } from './questions';
import { type Findings, type PlacedRow, rowAt, valueAt } from './source';
import { columnsOf, unknownColumns } from './table';

const placeOf = (file: string, line: number): Place => ({ file, line, unit: 'row' });

const NOTES: Record<Change, string> = {
  null:
    'Parquet fills in a missing key with null, so nulls in the tools and messages were read as missing keys. ' +
    'To keep a null, or each row’s order of keys, store these columns as JSON text',
  integer:
    'integers beyond 2^53 in the tools and messages were read as text, in quotes. ' +
    'To keep them as numbers, store a call’s arguments or a tool’s reply as JSON text',
};

interface ReadColumn {
  node: SchemaTree;
  steps: string[];
  field: string;
}

/** One at a time, so that the limit on a file's text can stop them. */
function* rowsOf(
  file: string,
  records: Record<string, unknown>[],
  read: ReadColumn[],
  notes: string[],
  legacy: boolean,
): Generator<PlacedRow> {
  const fields = read.map(({ field }) => field);
  const changes = new Set<Change>();
  for (const [index, record] of records.entries()) {
    const place = placeOf(file, index + 1);
    const values = read.map(({ node, steps, field }) => {
      const onChange = (change: Change): void => {
        if (field === 'tools' || roleOf(field) === 'messages') changes.add(change);
      };
      const stored = record[node.element.name];
      const value = valueAt(place, legacy ? legacyValue(stored) : restored(stored, node, onChange));
      return typeof value === 'string' ? cellValue(value, field, place, steps) : valueIn(value, steps);
    });
    yield rowAt(place, entriesFor(fields, values));
  }
  for (const change of changes) notes.push(`${file}: ${NOTES[change]}.`);
}

/** Every value keeps its type. */
function* tasksOf(file: string, records: Record<string, unknown>[], read: ReadColumn[]): Generator<PlacedRow> {
  for (const [index, record] of records.entries()) {
    const place = placeOf(file, index + 1);
    const cells = read.map(({ node, steps, field }): [string, Value] => {
      const value = valueAt(
        place,
        restored(record[node.element.name], node, () => {}),
      );
      return [field, valueIn(value, steps)];
    });
    yield rowAt(place, cells);
  }
}

/** Questions that have no column of answers may have them in a struct, which is then read under its own name. */
function withHeldAnswers(fields: (string | undefined)[], nodes: SchemaTree[]): (string | undefined)[] {
  const roles = fields.map(roleOf);
  if (!roles.includes('question') || roles.includes('answers') || roles.includes('sql')) return fields;
  const isAnswers = ({ element }: SchemaTree): boolean => HELD_ANSWER_FIELDS.map(fold).includes(fold(element.name));
  const holds = (node?: SchemaTree): boolean => node !== undefined && [node, ...node.children].some(isAnswers);
  return fields.map((field, index) => field ?? (holds(nodes[index]) ? nodes[index].element.name : undefined));
}

export async function parquetRows(
  { name, bytes }: DataFile,
  map: ColumnMap,
  findings: Findings,
  legacy = false,
): Promise<Iterable<PlacedRow>> {
  try {
    const file = new Uint8Array(bytes).buffer;
    checkFooter(file);
    const metadata = parquetMetadata(file);
    if (metadata.row_groups.reduce((rows, group) => rows + Math.abs(Number(group.num_rows)), 0) > MAX_ROWS)
      throw tooManyRows(name);
    const nodes = parquetSchema(metadata).children;
    const cells = nodes.map(({ element }) => element.name);
    const all = map.columnsIn(cells);
    const names = all.map((column) => column.name);
    const fields = withHeldAnswers(map.fieldsOf(names, true), nodes);
    findings.columns = columnsOf({ columns: all, fields });
    if (!map.forTasks && !holdsData(fields)) throw unknownColumns({ cells, place: placeOf(name, 1) });

    const read = all.flatMap(({ index, steps }, at) =>
      fields[at] ? { node: nodes[index], steps, field: fields[at] } : [],
    );
    const columns = [...new Set(read.map(({ node }) => node.element.name))];
    checkPages(name, file, metadata, columns);
    const records = await parquetReadObjects({ file, metadata, columns, compressors: codecs });
    return map.forTasks ? tasksOf(name, records, read) : rowsOf(name, records, read, findings.notes, legacy);
  } catch (error) {
    if (isInputError(error)) throw error;
    throw new InputError(`${name}: the Parquet file is cut off or damaged (${messageOf(error)}). Download it again.`);
  }
}
