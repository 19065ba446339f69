/** A folder of files that appears whole or not at all, and never in place of anything. */
import { randomBytes } from 'node:crypto';
import { mkdir, readdir, rename, rm, writeFile } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { InputError, messageOf } from '../core/errors';
import type { Sink } from '../export/sink';

export async function fillNewFolder<Result>(
  path: string,
  signal: AbortSignal,
  fill: (sink: Sink) => Promise<Result>,
): Promise<Result> {
  const refuse = (error: unknown): never => {
    throw new InputError(`${path}: it cannot be written (${messageOf(error)}). Name another folder.`);
  };
  const held = await readdir(path).catch((error) => (error.code === 'ENOENT' ? [] : refuse(error)));
  if (held.length > 0) throw new InputError(`${path} is not empty, and is never overwritten. Name another folder.`);
  const staging = `${resolve(path)}.partial-${randomBytes(4).toString('hex')}`;
  try {
    const result = await fill(async (name, parts) => {
      signal.throwIfAborted();
      const file = join(staging, name);
      await mkdir(dirname(file), { recursive: true }).catch(refuse);
      await writeFile(file, parts).catch(refuse);
    });
    // This fails if the folder has been filled meanwhile.
    await rename(staging, resolve(path)).catch(refuse);
    return result;
  } finally {
    await rm(staging, { recursive: true, force: true });
  }
}
