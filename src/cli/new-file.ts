/** A file of lines that did not exist before. */
import { mkdir, open, rm } from 'node:fs/promises';
import { dirname } from 'node:path';
import { InputError, messageOf } from '../core/errors';

export interface NewFile {
  /** Written at once, so that an interruption loses nothing. */
  append(line: string): Promise<void>;
  /** A file that got no line is removed. */
  close(): Promise<void>;
}

export async function createNewFile(path: string): Promise<NewFile> {
  const refuse = (error: NodeJS.ErrnoException): never => {
    const exists = error.code === 'EEXIST' && error.syscall === 'open';
    const cause = exists ? 'it exists already, and is never overwritten' : `it cannot be written (${messageOf(error)})`;
    throw new InputError(`${path}: ${cause}. Name another file.`);
  };
  await mkdir(dirname(path), { recursive: true }).catch(refuse);
  const handle = await open(path, 'ax').catch(refuse);
  let empty = true;
  return {
    async append(line: string): Promise<void> {
      await handle.appendFile(`${line}\n`).catch(refuse);
      empty = false;
    },
    async close(): Promise<void> {
      await handle.close();
      if (empty) await rm(path, { force: true });
    },
  };
}
