/** Reads the user's files into memory, within a browser's limits. */
import type { DataFile } from '../../core/dataset';
import { InputError } from '../../core/errors';
import { isDatabaseName } from '../../data/databases';
import { checkSizes, MAX_DATABASE_BYTES } from '../../data/limits';
import { chunksOf } from '../../store/browser/blob-chunks';

/** Of all databases together. One tab holds a copy in each worker, and a run file must have room for them too. */
export const MAX_BROWSER_DATABASE_BYTES = 512 * 2 ** 20;

function checkDatabaseSizes(files: readonly File[]): void {
  let total = 0;
  for (const { name, size } of files.filter((file) => isDatabaseName(file.name))) {
    total += size;
    if (total <= MAX_BROWSER_DATABASE_BYTES) continue;
    const what = total === size ? 'the database is' : 'with it the databases are';
    throw new InputError(
      `${name}: ${what} larger than ${MAX_BROWSER_DATABASE_BYTES / 2 ** 20} MiB, which is the limit in a browser. Use a copy with fewer tables or rows, or the command line, which takes ${MAX_DATABASE_BYTES / 2 ** 20} MiB.`,
    );
  }
}

export async function readDataFiles(files: readonly File[]): Promise<DataFile[]> {
  // Before any is read, since a file of gigabytes would take the tab with it.
  checkDatabaseSizes(files);
  checkSizes(files);
  const read: DataFile[] = [];
  for (const file of files) {
    const bytes = new Uint8Array(file.size);
    let filled = 0;
    for await (const chunk of chunksOf(file)) {
      bytes.set(chunk, filled);
      filled += chunk.length;
    }
    read.push({ name: file.name, bytes });
  }
  return read;
}
