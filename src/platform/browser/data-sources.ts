/** Data files from the page's folders and addresses. Nothing is parsed here, on the main thread. */
import { download } from '../../data/download';
import { dataIn, isHidden } from '../../data/folders';

export interface Added {
  files: File[];
  /** Names the files that were left out. */
  note?: string;
}

export async function fromAddress(address: string): Promise<Added> {
  const hint = ' If the site does not let other pages read it, download the file and drop it here.';
  const { name, blob } = await download(address.trim(), hint);
  return { files: [new File([blob], name)] };
}

/** The files are named by their paths. */
export function fromPickedFolder(picked: readonly File[], forDatabases: boolean): Added {
  const shown = picked.filter(({ name }) => !name.split('/').slice(1).some(isHidden));
  return dataIn(picked[0]?.name.split('/')[0] ?? 'The folder', shown, forDatabases);
}

async function filesUnder(entry: FileSystemEntry): Promise<File[]> {
  if (entry.isFile) {
    const file = await new Promise<File>((resolve, reject) => (entry as FileSystemFileEntry).file(resolve, reject));
    return [new File([file], entry.fullPath.slice(1))];
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const batches: File[][] = [];
  for (;;) {
    const entries = await new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
    if (entries.length === 0) return batches.flat();
    for (const child of entries) if (!isHidden(child.name)) batches.push(await filesUnder(child));
  }
}

export async function fromDrop(dropped: readonly (File | FileSystemEntry)[], forDatabases: boolean): Promise<Added> {
  const added = await Promise.all(
    dropped.map(
      async (item): Promise<Added> =>
        item instanceof File ? { files: [item] } : dataIn(item.name, await filesUnder(item), forDatabases),
    ),
  );
  const notes = added.flatMap(({ note }) => note ?? []);
  return { files: added.flatMap(({ files }) => files), note: notes.join(' ') || undefined };
}
