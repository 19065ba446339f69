/** Reading the files that a user names on the command line. */
import { existsSync } from 'node:fs';
import { readdir, readFile, realpath, stat } from 'node:fs/promises';
import { join } from 'node:path';
import type { RunConfig } from '../../core/config';
import { type AsTasks, type DataFile, type Dataset, NO_DATA } from '../../core/dataset';
import { InputError, messageOf } from '../../core/errors';
import type { RunStore } from '../../core/run-store';
import { isDatabaseName, LOG_SUFFIXES } from '../../data/databases';
import { download, isUrl } from '../../data/download';
import { dataIn, isHidden } from '../../data/folders';
import { checkSizes } from '../../data/limits';
import { loadData } from '../../data/load';
import { previewText } from '../../data/preview';
import { readText } from '../../data/text';
import { asTasksIn, checkAllUsed, checkDataGiven, readsDatabases, takesData } from '../../settings/data-needs';
import { datasetOfRun } from '../../settings/resume';

const CAUSES: Record<string, string> = {
  ENOENT: 'there is no such file. Check the path.',
  EISDIR: 'this is a folder. Name a file.',
  EACCES: 'it may not be read. Check its permissions.',
};

/** Files that a summary shows. */
const PREVIEWS = 10;

interface Found {
  name: string;
  size: number;
  /** Of a download. */
  blob?: Blob;
}

async function atPath<Result>(path: string, use: (path: string) => Promise<Result>): Promise<Result> {
  try {
    return await use(path);
  } catch (error) {
    throw new InputError(`${path}: ${CAUSES[(error as NodeJS.ErrnoException).code ?? ''] ?? messageOf(error)}`);
  }
}

function readUserFile(path: string): Promise<Uint8Array> {
  return atPath(path, (file) => readFile(file));
}

/** In whichever encoding an editor saved it. */
export async function readUserText(path: string): Promise<string> {
  return readText({ name: path, bytes: await readUserFile(path) });
}

/** `seen` keeps a link from leading in a circle. */
async function* filesUnder(folder: string, seen = new Set<string>()): AsyncGenerator<Found> {
  const real = await realpath(folder);
  if (seen.has(real)) return;
  seen.add(real);
  for (const entry of (await atPath(folder, (path) => readdir(path))).sort()) {
    if (isHidden(entry)) continue;
    const name = join(folder, entry);
    const stats = await atPath(name, (path) => stat(path));
    if (stats.isDirectory()) yield* filesUnder(name, seen);
    else yield { name, size: stats.size };
  }
}

/** A database's logs may hold changes that its own file lacks. */
async function logsOf(path: string): Promise<Found[]> {
  const names = isDatabaseName(path) ? LOG_SUFFIXES.map((suffix) => `${path}${suffix}`) : [];
  const sizes = await Promise.all(names.map(async (name) => (await stat(name).catch(() => undefined))?.size ?? 0));
  return names.map((name, index) => ({ name, size: sizes[index] })).filter(({ size }) => size > 0);
}

async function find(path: string, forDatabases: boolean): Promise<{ files: Found[]; note?: string }> {
  if (isUrl(path)) {
    const { name, blob } = await download(path);
    return { files: [{ name, size: blob.size, blob }] };
  }
  const stats = await atPath(path, (file) => stat(file));
  if (!stats.isDirectory()) return { files: [{ name: path, size: stats.size }, ...(await logsOf(path))] };
  const files: Found[] = [];
  for await (const file of filesUnder(path)) files.push(file);
  return dataIn(join(path), files, forDatabases);
}

/** Of files, folders and URLs. Whatever is left out is named on standard error. `summary` is for people. */
export async function inspectDataFiles(
  paths: readonly string[],
  columns?: string,
  forDatabases = false,
  asTasks?: AsTasks,
  legacy = false,
): Promise<{ dataset: Dataset; summary: string }> {
  const found = await Promise.all(paths.map((path) => find(path, forDatabases)));
  const listed = found.flatMap(({ files }) => files);
  checkSizes(listed);
  const files: DataFile[] = [];
  for (const { name, blob } of listed)
    files.push({ name, bytes: blob ? new Uint8Array(await blob.arrayBuffer()) : await readUserFile(name) });
  const { dataset, previews, error } = await loadData(files, { columns, asTasks, legacy });
  if (error) throw new InputError(error);
  const notes = [...found.flatMap(({ note }) => note ?? []), ...previews.flatMap(({ notes }) => notes)];
  // The legacy reading comes second, and would repeat them.
  for (const note of legacy ? [] : notes) console.warn(`Note: ${note.replace(/\p{Cc}/gu, '\ufffd')}`);
  const more = previews.length > PREVIEWS ? [`… and ${previews.length - PREVIEWS} more files`] : [];
  return { dataset, summary: `${[...previews.slice(0, PREVIEWS).map(previewText), ...more].join('\n')}\n\n` };
}

export async function readDataFiles(paths: readonly string[], columns?: string): Promise<Dataset> {
  return (await inspectDataFiles(paths, columns)).dataset;
}

/** The user did not type a path that a run holds, so she is told how to give another. */
async function checkNotMoved(paths: readonly string[], store?: RunStore): Promise<void> {
  const gone = paths.find((path) => !isUrl(path) && !existsSync(path));
  if (gone !== undefined && (await store?.header())?.config.data.includes(gone))
    throw new InputError(`${gone}: there is no such file. If the run's data has moved, name it with --data.`);
}

/** The data that a run's environment needs, which may be none. `store` has the run, if it is a saved one. */
export async function datasetFor(config: RunConfig, store?: RunStore): Promise<Dataset> {
  if (!takesData(config)) return NO_DATA;
  checkDataGiven(config, (wanted) => `Name a file of ${wanted} with --data FILE.`);
  const read = async (legacy: boolean): Promise<Dataset> =>
    (await inspectDataFiles(config.data, config.columns, readsDatabases(config), asTasksIn(config), legacy)).dataset;
  await checkNotMoved(config.data, store);
  const dataset = await datasetOfRun(read, store);
  checkAllUsed(config, dataset);
  return dataset;
}
