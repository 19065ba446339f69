/** Reading the files that a user names on the command line. */
import { readFile } from 'node:fs/promises';
import type { RunConfig } from '../../core/config';
import { checkAllUsed, type Dataset, NO_DATA, takesData, wantedData } from '../../core/dataset';
import { InputError, messageOf } from '../../core/errors';
import { readDataset } from '../../data';
import { readText } from '../../data/text';

const CAUSES: Record<string, string> = {
  ENOENT: 'there is no such file. Check the path.',
  EISDIR: 'this is a folder. Name the files in it.',
  EACCES: 'it may not be read. Check its permissions.',
};

async function readUserFile(path: string): Promise<Uint8Array> {
  try {
    return await readFile(path);
  } catch (error) {
    throw new InputError(`${path}: ${CAUSES[(error as NodeJS.ErrnoException).code ?? ''] ?? messageOf(error)}`);
  }
}

/** In whichever encoding an editor saved it. */
export async function readUserText(path: string): Promise<string> {
  return readText({ name: path, bytes: await readUserFile(path) });
}

export async function readDataFiles(paths: readonly string[]): Promise<Dataset> {
  return readDataset(await Promise.all(paths.map(async (name) => ({ name, bytes: await readUserFile(name) }))));
}

/** The data that a run's environment needs, which may be none. */
export async function datasetFor(config: RunConfig): Promise<Dataset> {
  if (!takesData(config)) return NO_DATA;
  if (config.data.length === 0)
    throw new InputError(`No data was given. Name a file of ${wantedData(config)} with --data FILE.`);
  const dataset = await readDataFiles(config.data);
  checkAllUsed(config, dataset);
  return dataset;
}
