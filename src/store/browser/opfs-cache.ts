/** The cache in the browser's origin private file system. */
import type { Bytes } from '../../core/bytes';
import { codeOf } from '../errors';
import { type CacheKey, cachePath, type FileCache } from '../file-cache';
import { chunksOf } from './blob-chunks';

/** Works in a page and in a worker. Where there is no such file system, it is always empty and takes no writes. */
export function opfsCache(): FileCache {
  return {
    async read(key) {
      try {
        const { folder, name } = await locate(key, false);
        const file = await (await folder.getFileHandle(name)).getFile();
        // A file is empty from its creation until its writer closes, so an empty one is not an entry.
        return file.size > 0 ? { size: file.size, chunks: chunksOf(file) } : undefined;
      } catch {
        return undefined;
      }
    },

    async write(key) {
      const { folder, name } = await locate(key, true);
      await removeAbandoned(folder);
      const handle = await folder.getFileHandle(name, { create: true });
      // The browser writes to a file of its own, and swaps it in on `close`.
      const stream = await handle.createWritable();
      return {
        write: (chunk) => stream.write(chunk as Bytes).catch(rethrowAsQuota),
        finish: () => stream.close(),
        async discard() {
          await stream.abort().catch(() => {});
          const file = await handle.getFile().catch(() => undefined);
          if (file?.size === 0) await folder.removeEntry(name).catch(() => {});
        },
      };
    },
  };
}

/** Removes the entry or the folder of entries at `key`, if it can. */
export async function removeFromOpfs(key: CacheKey): Promise<void> {
  await locate(key, false)
    .then(({ folder, name }) => folder.removeEntry(name, { recursive: true }))
    .catch(() => {});
}

export async function locate(
  key: CacheKey,
  create: boolean,
): Promise<{ folder: FileSystemDirectoryHandle; name: string }> {
  const path = ['rehearse', ...cachePath(key)];
  let folder = await navigator.storage.getDirectory();
  for (const part of path.slice(0, -1)) folder = await folder.getDirectoryHandle(part, { create });
  return { folder, name: path[path.length - 1] };
}

/** When a large chunk passes the quota, Chromium says only that the write was aborted. */
function rethrowAsQuota(error: unknown): never {
  throw codeOf(error) === 'AbortError' ? new DOMException('The quota is full.', 'QuotaExceededError') : error;
}

/** Chromium leaves its own half-written file behind when it is killed. One that is in use refuses to be removed. */
async function removeAbandoned(folder: FileSystemDirectoryHandle): Promise<void> {
  for await (const name of folder.keys()) {
    if (name.endsWith('.crswap')) await folder.removeEntry(name).catch(() => {});
  }
}
