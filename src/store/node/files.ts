/** File operations that survive a kill or a power cut. */
import { createReadStream } from 'node:fs';
import { open, rename, rm, stat } from 'node:fs/promises';
import type { FileStream } from '../../core/model-source';
import { codeOf } from '../errors';

/** The suffix of a file that is still being written. */
export const PARTIAL = '.partial';

/** `undefined` in place of the error for a file that is not there. */
export async function ifPresent<T>(operation: Promise<T>): Promise<T | undefined> {
  try {
    return await operation;
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return undefined;
    throw error;
  }
}

/** At any moment `path` has either its old content or all of the new. If this throws, it has the old. */
export async function replaceFile(path: string, content: Uint8Array | string): Promise<void> {
  const partial = path + PARTIAL;
  const file = await open(partial, 'w');
  try {
    await file.writeFile(content);
    await file.sync();
    await file.close();
    await rename(partial, path);
  } catch (error) {
    await file.close();
    await rm(partial, { force: true });
    throw error;
  }
}

/** Makes new names in `dir` durable, where the system can: Windows and some network drives cannot. */
export async function syncFolder(dir: string): Promise<void> {
  const folder = await open(dir, 'r').catch(() => undefined);
  await folder?.sync().catch(() => {});
  await folder?.close();
}

/** Follows symbolic links. The file is open only while its chunks are being read. */
export async function streamFile(path: string): Promise<Required<FileStream> | undefined> {
  const stats = await ifPresent(stat(path));
  if (!stats?.isFile()) return undefined;
  async function* chunks(): AsyncGenerator<Uint8Array> {
    for await (const chunk of createReadStream(path, { highWaterMark: 2 ** 20 })) {
      // Not a `Buffer`, whose `slice` does not copy as a reader would expect.
      yield new Uint8Array(chunk.buffer, chunk.byteOffset, chunk.length);
    }
  }
  return { size: stats.size, chunks: chunks() };
}
