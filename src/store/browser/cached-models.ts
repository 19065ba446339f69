/** The models in a browser's cache, as a user sees and deletes them. */
import { InputError, messageOf } from '../../core/errors';
import { codeOf } from '../errors';
import type { CacheKey } from '../file-cache';
import { locate } from './opfs-cache';

export interface CachedModel {
  /** As the setting `model` has it. */
  name: string;
  /** Of all its revisions. */
  bytes: number;
  /** It is a copy of a folder, and cannot be downloaded again. */
  imported: boolean;
}

const isGone = (error: unknown): boolean => codeOf(error) === 'NotFoundError';

async function entriesAt(key: CacheKey): Promise<[string, FileSystemHandle][]> {
  const entries: [string, FileSystemHandle][] = [];
  try {
    const { folder, name } = await locate(key, false);
    for await (const [part, handle] of await folder.getDirectoryHandle(name))
      entries.push([decodeURIComponent(part), handle]);
  } catch (error) {
    if (!isGone(error)) throw error;
  }
  return entries;
}

async function sizeOf(handle: FileSystemHandle): Promise<number> {
  // A file that is being written may be gone by now.
  if (handle.kind === 'file')
    return (await (handle as FileSystemFileHandle).getFile().catch(() => undefined))?.size ?? 0;
  let bytes = 0;
  for await (const inner of (handle as FileSystemDirectoryHandle).values()) bytes += await sizeOf(inner);
  return bytes;
}

/** An id may have no owner, and then its own folders lie where an owner's models do. */
const isPartOfModel = (folder: string): boolean => /^(revisions|[0-9a-f]{40})$/.test(folder);

/** The folders of each model, by its name. */
async function foldersOfModels(): Promise<{ name: string; key: CacheKey; handle: FileSystemHandle }[]> {
  const folders = (await entriesAt(['imported'])).map(([name, handle]) => ({ name, key: ['imported', name], handle }));
  for (const [owner] of await entriesAt(['hub'])) {
    for (const [part, handle] of await entriesAt(['hub', owner]))
      folders.push({ name: isPartOfModel(part) ? owner : `${owner}/${part}`, key: ['hub', owner, part], handle });
  }
  return folders;
}

/** Largest first. Empty where the browser has no such storage. */
export async function listCachedModels(): Promise<CachedModel[]> {
  if (!navigator.storage?.getDirectory) return [];
  const models = new Map<string, CachedModel>();
  for (const { name, key, handle } of await foldersOfModels()) {
    const bytes = (models.get(name)?.bytes ?? 0) + (await sizeOf(handle));
    models.set(name, { name, bytes, imported: key[0] === 'imported' });
  }
  return [...models.values()].sort((a, b) => b.bytes - a.bytes);
}

export async function deleteCachedModel(model: string): Promise<void> {
  for (const { key } of (await foldersOfModels()).filter(({ name }) => name === model)) {
    try {
      const { folder, name } = await locate(key, false);
      await folder.removeEntry(name, { recursive: true });
    } catch (error) {
      if (isGone(error)) continue;
      throw new InputError(
        `Could not delete ${model} (${messageOf(error)}). If another tab is downloading it, pause that and try again.`,
      );
    }
  }
}
