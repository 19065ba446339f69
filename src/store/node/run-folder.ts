/** The names in a run folder, and how to tell such a folder from any other. */
import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { InputError, messageOf } from '../../core/errors';
import { parseJson } from '../../core/json';
import { codeOf, damaged } from '../errors';
import { RECORD } from '../run-layout';
import { parseRecord, type RunRecord } from '../run-record';
import { ifPresent, PARTIAL } from './files';

export const CHECKPOINT_NAME = /^step-\d+-[0-9a-f]{12}\.safetensors(\.partial)?$/;
/** A lock is an empty file named for its machine, process id, the process's start time, and a random part. */
export const LOCK_NAME = /^lock-([0-9a-f]+)-([1-9]\d*)-(\d+)-[0-9a-f]+$/;

/** What a kill before the first write, or the operating system, may leave in a folder that is otherwise empty. */
const LITTER = [RECORD + PARTIAL, '.DS_Store', 'Thumbs.db', 'desktop.ini', 'lost+found'];

/** `undefined` if `dir` is absent or empty. Throws if it holds anything but a run that we can read. */
export async function readRecord(dir: string): Promise<RunRecord | undefined> {
  const path = join(dir, RECORD);
  const names = (await ifPresent(readdir(dir)).catch(unreadable)) ?? [];
  const bytes = await ifPresent(readFile(path)).catch(unreadable);
  if (!bytes) {
    const foreign = names.find((name) => !LITTER.includes(name) && !LOCK_NAME.test(name));
    if (foreign === undefined) return undefined;
    throw new InputError(
      `${dir} is not a run: it holds ${foreign} but no ${RECORD}. Give a run's folder, or a new or empty one.`,
    );
  }
  const stored = parseJson(new TextDecoder().decode(bytes));
  if (stored === undefined) throw damaged(path, 'it is not valid JSON');
  if ((stored as Partial<RunRecord> | null)?.format === undefined) {
    throw new InputError(`${dir} is not a run: its ${RECORD} is not Rehearse's. Give a new or empty folder.`);
  }
  return parseRecord(stored, path);

  function unreadable(error: unknown): never {
    const cause = codeOf(error) === 'ENOTDIR' ? 'it is not a folder' : messageOf(error);
    throw new InputError(`Cannot open ${dir} as a run: ${cause}. Give a folder that you may read and write.`);
  }
}
