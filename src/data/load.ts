/** Reads data files of every format into one dataset, with a preview of each. */
import type { AsTasks, DataFile, Dataset } from '../core/dataset';
import { InputError, isInputError, messageOf } from '../core/errors';
import { areChatColumns, ColumnMap, isKnownKind } from './columns';
import { isDatabase } from './databases';
import { CONVERTED, type Opened, open } from './formats';
import { isFields, type Value } from './json';
import { unpackedMeter } from './limits';
import { Pool } from './pool';
import { addToPreview, emptyPreview, type Preview } from './preview';
import { lengthOf, type PlacedRow, someOf } from './source';
import { isStoredTasks, STORED_TASKS, storedLine } from './task-rows';

export interface GivenFile extends DataFile {
  /** A mapping for this file alone, in place of the common one. */
  columns?: string;
}

export interface LoadOptions {
  /** As the setting of that name. */
  columns?: string;
  /** Whether `converted` is wanted. */
  convert?: boolean;
  asTasks?: AsTasks;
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

const asFile = (name: string, lines: string[]): DataFile => ({
  name,
  bytes: new TextEncoder().encode(lines.join('\n')),
});

class Loader {
  private readonly pool = new Pool();
  readonly loaded: Loaded = { dataset: this.pool.dataset, previews: [], converted: [] };
  /** The common mapping, for questions, passages and chats, and for tasks. */
  private readonly maps: [ColumnMap, ColumnMap];
  private sawAllColumns = true;

  constructor(
    private readonly options: LoadOptions,
    besideDatabase: boolean,
  ) {
    this.pool.besideDatabase = besideDatabase;
    this.pool.legacy = options.legacy ?? false;
    this.maps = [new ColumnMap(options.columns, besideDatabase), new ColumnMap(options.columns, besideDatabase, true)];
  }

  /** What it finds goes into `preview`, even if it then throws. */
  async add(file: GivenFile, preview: Preview): Promise<void> {
    const { asTasks, convert } = this.options;
    const stored = { name: file.name, bytes: file.bytes };
    const notes = this.pool.addDatabase(stored);
    if (notes) {
      Object.assign(preview, { format: 'SQLite', notes });
      if (convert) this.loaded.converted.push(stored);
      return;
    }
    if (asTasks === 'always' || isStoredTasks(file)) return this.addTasks(file, preview);
    try {
      await this.addKnown(file, preview);
    } catch (error) {
      const hasBegun = Object.values(preview.counts).some((count) => count > 0);
      if (!asTasks || !isInputError(error) || hasBegun || this.pool.besideDatabase) throw error;
      await this.addTasksInstead(file, preview, error);
    }
  }

  /** The message for a mapped column that no file has had. */
  get unmapped(): string | undefined {
    const [role, column] = this.maps[0].pairs.find(([, name]) => !this.maps.some((map) => map.hasFound(name))) ?? [];
    if (!this.sawAllColumns || column === undefined) return undefined;
    if (this.pool.dataset.rows && role !== 'split')
      return `columns: a task has its columns under their own names, so "${column}" cannot be mapped. Only split can.`;
    const names = new Set(this.loaded.previews.flatMap((preview) => preview.columns.map(({ name }) => name)));
    return `columns: no file has a column "${column}". The columns: ${someOf([...names]) || 'none'}.`;
  }

  private async open({ name, bytes, columns }: GivenFile, preview: Preview, forTasks: boolean): Promise<Opened> {
    const own = columns === undefined ? undefined : new ColumnMap(columns, this.pool.besideDatabase, forTasks);
    const opened = await open({ name, bytes }, own ?? this.maps[Number(forTasks)], preview, this.pool.legacy);
    if (opened.wasConverted || own) this.sawAllColumns = false;
    return opened;
  }

  private async addKnown(file: GivenFile, preview: Preview): Promise<void> {
    const [{ name, bytes }, { convert, asTasks }] = [file, this.options];
    const { rows, isPlainJson } = await this.open(file, preview, false);
    const lines = convert && !isPlainJson ? [`${CONVERTED}${preview.format}`] : undefined;
    this.pool.add(name, isPlainJson ? rows : metered(name, rows, lines), (entry) => {
      if (asTasks === 'unless chats' && !entry.chat && preview.counts.chat === 0)
        throw new InputError(`${name}: the file mixes chats with other rows. Give the chats a file of their own.`);
      addToPreview(preview, entry);
    });
    if (convert) this.loaded.converted.push(lines ? asFile(name, lines) : { name, bytes });
  }

  private async addTasks(file: GivenFile, preview: Preview): Promise<void> {
    const { rows } = await this.open(file, preview, true);
    const lines = this.options.convert ? [`${STORED_TASKS}${preview.format}`] : undefined;
    this.pool.addTasks(file.name, metered(file.name, rows), (entry) => {
      addToPreview(preview, entry);
      if (entry.row) lines?.push(storedLine(entry.row));
    });
    if (lines) this.loaded.converted.push(asFile(file.name, lines));
  }

  /** The first `refusal` stands if the columns show that the file was meant as what it was first read as. */
  private async addTasksInstead(file: GivenFile, preview: Preview, refusal: Error): Promise<void> {
    const asTasks = emptyPreview(file.name);
    const failure = await this.addTasks(file, asTasks).catch((error: Error) => error);
    const names = asTasks.columns.map(({ name }) => name);
    const mapped = preview.columns.flatMap(({ field }) => field ?? []);
    const isMeant = this.options.asTasks === 'unless chats' ? areChatColumns : isKnownKind;
    if (names.length === 0 || isMeant(names) || isMeant(mapped)) throw refusal;
    Object.assign(preview, asTasks);
    if (failure) throw failure;
  }
}

export async function loadData(files: readonly GivenFile[], options: LoadOptions = {}): Promise<Loaded> {
  const loader = new Loader(options, files.some(isDatabase));
  const { loaded } = loader;
  for (const file of files) {
    const preview = emptyPreview(file.name);
    loaded.previews.push(preview);
    try {
      await loader.add(file, preview);
    } catch (error) {
      if (!isInputError(error)) throw error;
      preview.error = messageOf(error);
      return { ...loaded, error: preview.error };
    }
  }
  const { unmapped: error } = loader;
  return error ? { ...loaded, error } : loaded;
}
