/** A folder that was chosen or dropped. It reads a file only when it is asked for one. */
import { isHidden } from '../../data/folders';
import { childrenOf, fileAt } from '../../platform/browser/data-sources';

export interface GivenFolder {
  name: string;
  /** The files that could be an environment, the likeliest first. */
  entries: string[];
  file(path: string): Promise<File | undefined>;
}

const LIKELY = [/^env(ironment)?\./, /env/i, /^(index|main)\./, /(?<!\.(test|spec|config))\.\w+$/, /^/];

const isSkipped = (name: string): boolean => name === 'node_modules' || isHidden(name);

function entriesAmong(paths: string[]): string[] {
  const rank = (path: string): number => LIKELY.findIndex((name) => name.test(path.replace(/.*\//, '')));
  const depth = (path: string): number => path.split('/').length;
  return paths
    .filter((path) => /(?<!\.d)\.[cm]?[jt]s$/i.test(path) && !path.split('/').some(isSkipped))
    .sort()
    .sort((a, b) => rank(a) - rank(b) || depth(a) - depth(b));
}

/** Each file is named by its path, which starts with the folder's name. */
export function pickedFolder(picked: readonly File[]): GivenFolder {
  const files = new Map(picked.map((file) => [file.name.replace(/^[^/]*\//, ''), file]));
  const name = picked[0]?.name.split('/')[0] ?? 'The folder';
  return { name, entries: entriesAmong([...files.keys()]), file: async (path) => files.get(path) };
}

async function pathsUnder(folder: FileSystemDirectoryEntry): Promise<string[]> {
  const paths: string[][] = [];
  for (const child of (await childrenOf(folder)).filter(({ name }) => !isSkipped(name))) {
    const below = child.isDirectory ? await pathsUnder(child as FileSystemDirectoryEntry) : undefined;
    paths.push(below?.map((path) => `${child.name}/${path}`) ?? [child.name]);
  }
  return paths.flat();
}

export async function droppedFolder(folder: FileSystemDirectoryEntry): Promise<GivenFolder> {
  const entryAt = (path: string): Promise<FileSystemEntry | undefined> =>
    new Promise((resolve) => folder.getFile(path, {}, resolve, () => resolve(undefined)));
  return {
    name: folder.name,
    entries: entriesAmong(await pathsUnder(folder)),
    async file(path) {
      // Whatever was dropped together with it lies beside it.
      const entry = path.startsWith('../') ? undefined : await entryAt(path);
      return entry && fileAt(entry);
    },
  };
}
