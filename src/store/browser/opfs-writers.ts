/** The two ways to write a file in the origin private file system, so that it appears whole or not at all. */
import type { Bytes } from '../../core/bytes';
import { codeOf } from '../errors';
import type { CacheWriter } from '../file-cache';

/** TypeScript lists these only for workers. */
interface WorkerFileHandle {
  createSyncAccessHandle(): Promise<{ write(bytes: Uint8Array): number; flush(): void; close(): void }>;
  move(folder: FileSystemDirectoryHandle, name: string): Promise<void>;
}

const PARTIAL = '.rehearse-partial';

const quotaFull = (): DOMException => new DOMException('The quota is full.', 'QuotaExceededError');

export async function openWriter(folder: FileSystemDirectoryHandle, name: string): Promise<CacheWriter> {
  await removeAbandoned(folder);
  return 'createWritable' in FileSystemFileHandle.prototype ? streamWriter(folder, name) : accessWriter(folder, name);
}

/** The browser writes to a file of its own, and swaps it in on `close`. */
async function streamWriter(folder: FileSystemDirectoryHandle, name: string): Promise<CacheWriter> {
  const handle = await folder.getFileHandle(name, { create: true });
  const stream = await handle.createWritable();
  return {
    // Given a view of part of a buffer, Safari writes the whole buffer.
    write: (chunk) =>
      stream.write(chunk.length === chunk.buffer.byteLength ? (chunk as Bytes) : chunk.slice()).catch(rethrowAsQuota),
    finish: () => stream.close(),
    async discard() {
      await stream.abort().catch(() => {});
      const file = await handle.getFile().catch(() => undefined);
      if (file?.size === 0) await folder.removeEntry(name).catch(() => {});
    },
  };
}

/** For Safari before version 26, and only in a worker. An access handle writes in place, so we do the swapping. */
async function accessWriter(folder: FileSystemDirectoryHandle, name: string): Promise<CacheWriter> {
  const partial = crypto.randomUUID() + PARTIAL;
  const handle = (await folder.getFileHandle(partial, { create: true })) as unknown as WorkerFileHandle;
  const access = await handle.createSyncAccessHandle();
  return {
    async write(chunk) {
      if (access.write(chunk) < chunk.length) throw quotaFull();
    },
    async finish() {
      access.flush();
      access.close();
      await folder.removeEntry(name).catch(() => {}); // So the move has nothing to overwrite.
      await handle.move(folder, name);
    },
    async discard() {
      access.close();
      await folder.removeEntry(partial).catch(() => {});
    },
  };
}

/** When a large chunk passes the quota, Chromium says only that the write was aborted. */
function rethrowAsQuota(error: unknown): never {
  throw codeOf(error) === 'AbortError' ? quotaFull() : error;
}

/** A killed tab leaves its half-written file behind, ours or Chromium's. One that is in use refuses to be removed. */
async function removeAbandoned(folder: FileSystemDirectoryHandle): Promise<void> {
  for await (const name of folder.keys()) {
    if (name.endsWith('.crswap') || name.endsWith(PARTIAL)) await folder.removeEntry(name).catch(() => {});
  }
}
