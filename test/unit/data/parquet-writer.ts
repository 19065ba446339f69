/** Writes rows as Parquet in the ways that data sets have them. */
import { parquetWriteBuffer } from 'hyparquet-writer';

const isObject = (value) => typeof value === 'object' && value !== null && !Array.isArray(value);

/** A struct has the keys of all its rows, sorted, and integers have 64 bits. */
function schemaOf(name: string, all: unknown[], float: string) {
  const values = all.filter((value) => value !== null && value !== undefined);
  const element = { name, repetition_type: 'OPTIONAL' };
  if (values.some(Array.isArray)) {
    return [
      { ...element, converted_type: 'LIST', num_children: 1 },
      { name: 'list', repetition_type: 'REPEATED', num_children: 1 },
      ...schemaOf('element', values.flat(), float),
    ];
  }
  if (values.some(isObject)) {
    // Parquet has no struct without a field.
    const keys = [...new Set([...values.flatMap(Object.keys), 'unused'])].sort();
    const children = keys.map((key) =>
      schemaOf(
        key,
        values.map((value) => value[key]),
        float,
      ),
    );
    return [{ ...element, num_children: keys.length }, ...children.flat()];
  }
  if (typeof values[0] === 'boolean') return [{ ...element, type: 'BOOLEAN' }];
  if (typeof values[0] === 'number') return [{ ...element, type: values.every(Number.isInteger) ? 'INT64' : float }];
  return [{ ...element, type: 'BYTE_ARRAY', converted_type: 'UTF8' }];
}

/** With a BigInt for each number that its column holds as INT64. `schema` is used up. */
function typed(values, schema) {
  const { type, converted_type, num_children } = schema.shift();
  if (type) return values.map((value) => (type === 'INT64' && typeof value === 'number' ? BigInt(value) : value));
  if (converted_type === 'LIST') {
    schema.shift();
    const items = typed(
      values.flatMap((value) => value ?? []),
      schema,
    );
    return values.map((value) => value && items.splice(0, value.length));
  }
  const fields = Array.from({ length: num_children }, () => {
    const { name } = schema[0];
    return [
      name,
      typed(
        values.map((value) => value?.[name] ?? null),
        schema,
      ),
    ];
  });
  return values.map((value, row) => value && Object.fromEntries(fields.map(([name, cells]) => [name, cells[row]])));
}

const columnsOf = (rows) =>
  [...new Set<string>(rows.flatMap(Object.keys))].map((name) => ({ name, data: rows.map((row) => row[name] ?? null) }));

export function asStructs(rows: object[], float = 'DOUBLE') {
  const columns = columnsOf(rows).map((column) => ({ ...column, schema: schemaOf(column.name, column.data, float) }));
  const schema = [{ name: 'root', num_children: columns.length }, ...columns.flatMap((column) => column.schema)];
  const columnData = columns.map(({ name, data, schema }) => ({ name, data: typed(data, [...schema]) }));
  return new Uint8Array(parquetWriteBuffer({ columnData, schema }));
}

/** Each column as JSON, which Parquet either knows of or takes for any text. */
export function asJson(rows: object[], type: 'JSON' | 'STRING') {
  const cell = (value) => (type === 'STRING' && value !== null ? JSON.stringify(value) : value);
  const columnData = columnsOf(rows).map(({ name, data }) => ({ name, type, data: data.map(cell) }));
  return new Uint8Array(parquetWriteBuffer({ columnData }));
}
