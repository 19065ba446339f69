/** The cache in the browser's origin private file system. */
import { type CacheKey, cachePath, type FileCache } from '../file-cache';
import { chunksOf } from './blob-chunks';
import { openWriter } from './opfs-writers';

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
      return openWriter(folder, name);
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
