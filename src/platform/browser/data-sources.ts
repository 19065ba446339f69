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

/** A drop's items can be asked for only during its event. */
export function droppedIn({ dataTransfer }: DragEvent): (File | FileSystemEntry)[] {
  return [...(dataTransfer?.items ?? [])].flatMap((item): (File | FileSystemEntry)[] => {
    const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
    if (entry?.isDirectory) return [entry];
    return file ? [file] : [];
  });
}

export const fileAt = (entry: FileSystemEntry): Promise<File> =>
  new Promise((resolve, reject) => (entry as FileSystemFileEntry).file(resolve, reject));

export async function childrenOf(folder: FileSystemDirectoryEntry): Promise<FileSystemEntry[]> {
  const reader = folder.createReader();
  const batches: FileSystemEntry[][] = [];
  for (;;) {
    const entries = await new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
    if (entries.length === 0) return batches.flat();
    batches.push(entries);
  }
}

async function filesUnder(entry: FileSystemEntry): Promise<File[]> {
  if (entry.isFile) return [new File([await fileAt(entry)], entry.fullPath.slice(1))];
  const batches: File[][] = [];
  for (const child of await childrenOf(entry as FileSystemDirectoryEntry))
    if (!isHidden(child.name)) batches.push(await filesUnder(child));
  return batches.flat();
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
