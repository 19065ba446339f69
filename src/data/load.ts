/** Reads data files of every format into one dataset, with a preview of each. */
import type { DataFile, Dataset } from '../core/dataset';
import { isInputError, messageOf } from '../core/errors';
import { ColumnMap } from './columns';
import { isDatabase } from './databases';
import { CONVERTED, open } from './formats';
import { isFields, type Value } from './json';
import { unpackedMeter } from './limits';
import { Pool } from './pool';
import { addToPreview, emptyPreview, type Preview } from './preview';
import { lengthOf, type PlacedRow, someOf } from './source';

export interface GivenFile extends DataFile {
  /** A mapping for this file alone, in place of the common one. */
  columns?: string;
}

export interface LoadOptions {
  /** As the setting of that name. */
  columns?: string;
  /** Whether `converted` is wanted. */
  convert?: boolean;
  /** Whether to read as `legacy.ts` does. */
  legacy?: boolean;
}

export interface Loaded {
  dataset: Dataset;
  /** Up to the first file that could not be read. */
  previews: Preview[];
  /** The files as JSON, from which `readDataset` makes the same dataset. */
  converted: DataFile[];
  /** The message for the user. With it, the rest is incomplete. */
  error?: string;
}

function jsonOf(value: Value): string {
  if (Array.isArray(value)) return `[${value.map(jsonOf).join()}]`;
  if (!isFields(value)) return JSON.stringify(value);
  return `{${value.entries.map(([key, field]) => `${JSON.stringify(key)}:${jsonOf(field)}`).join()}}`;
}

/** The rows up to the limit on their text, each also written to `lines` if there are any. */
function* metered(name: string, rows: Iterable<PlacedRow>, lines?: string[]): Generator<PlacedRow> {
  const spend = unpackedMeter(name);
  for (const row of rows) {
    spend(lengthOf(row.value));
    lines?.push(jsonOf(row.value));
    yield row;
  }
}

export async function loadData(
  files: readonly GivenFile[],
  { columns, convert, legacy = false }: LoadOptions = {},
): Promise<Loaded> {
  const pool = new Pool();
  pool.legacy = legacy;
  const loaded: Loaded = { dataset: pool.dataset, previews: [], converted: [] };
  pool.besideDatabase = files.some(isDatabase);
  const common = new ColumnMap(columns, pool.besideDatabase);
  let sawAllColumns = true;
  for (const { name, bytes, columns: own } of files) {
    const preview = emptyPreview(name);
    loaded.previews.push(preview);
    try {
      const notes = pool.addDatabase({ name, bytes });
      if (notes) {
        Object.assign(preview, { format: 'SQLite', notes });
        if (convert) loaded.converted.push({ name, bytes });
        continue;
      }
      const map = own === undefined ? common : new ColumnMap(own, pool.besideDatabase);
      const { rows, isPlainJson, wasConverted } = await open({ name, bytes }, map, preview, legacy);
      if (wasConverted || own !== undefined) sawAllColumns = false;
      const lines = convert && !isPlainJson ? [`${CONVERTED}${preview.format}`] : undefined;
      pool.add(name, isPlainJson ? rows : metered(name, rows, lines), (entry) => addToPreview(preview, entry));
      if (convert) loaded.converted.push({ name, bytes: lines ? new TextEncoder().encode(lines.join('\n')) : bytes });
    } catch (error) {
      if (!isInputError(error)) throw error;
      preview.error = messageOf(error);
      return { ...loaded, error: preview.error };
    }
  }
  if (sawAllColumns && common.missing.length > 0) {
    const names = new Set(loaded.previews.flatMap((preview) => preview.columns.map(({ name }) => name)));
    loaded.error = `columns: no file has a column "${common.missing[0]}". The columns: ${someOf([...names]) || 'none'}.`;
  }
  return loaded;
}
