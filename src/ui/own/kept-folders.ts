/**
 * A page loses its hold on a folder when it is reloaded. So each file that bundling reads is copied into IndexedDB,
 * and the copy stands in for the folder from then on, in any tab.
 */
import { type IDBPDatabase, openDB } from 'idb';
import { InputError } from '../../core/errors';
import { readText } from '../../data/text';
import type { Project } from '../../envs/own/bundle/resolve';
import { digest } from '../../settings/fingerprints';
import type { OwnFolder } from '../state/own-source';
import type { GivenFolder } from './given-folder';

const MOST_FOLDERS = 10;
const MOST_BUNDLES = 1000;
const AGAIN = 'choose the folder again';
const ONLY_A_COPY = `The page has kept only what was imported before, so ${AGAIN}.`;

const remediesFor = (isLive: boolean): Project['remedies'] => ({
  file: isLive ? `Check its path, or ${AGAIN}.` : ONLY_A_COPY,
  package: isLive ? `Install it in the folder with npm install, and ${AGAIN}.` : ONLY_A_COPY,
  outside: 'Choose a folder that holds both.',
});

interface Copy {
  id: string;
  name: string;
  /** When it was last stored. */
  used: number;
  /** `null` for a file that was found and not read. */
  files: Map<string, string | null>;
  /** The digest of each bundle that was made from it. */
  bundles: string[];
}

const given = new Map<string, GivenFolder>();
const copies = new Map<string, Copy>();

async function inDatabase<Result>(
  use: (database: IDBPDatabase<{ folders: { key: string; value: Copy } }>) => Promise<Result>,
): Promise<Result | undefined> {
  let database: Parameters<typeof use>[0] | undefined;
  try {
    database = await openDB('rehearse-folders', 1, {
      upgrade: (made) => void made.createObjectStore('folders', { keyPath: 'id' }),
    });
    return await use(database);
  } catch {
    return undefined; // the browser refuses storage, or has no room
  } finally {
    database?.close();
  }
}

async function copyOf({ id, name }: OwnFolder): Promise<Copy> {
  const stored = copies.has(id) ? undefined : await inDatabase((database) => database.get('folders', id));
  const copy = copies.get(id) ?? stored ?? { id, name, used: 0, files: new Map(), bundles: [] };
  copies.set(id, copy);
  return copy;
}

export function holdFolder(folder: GivenFolder, entry: string): OwnFolder {
  const id = crypto.getRandomValues(new Uint32Array(2)).join('-');
  given.set(id, folder);
  return { id, name: folder.name, entry };
}

/** Those that can be opened now. */
export const entriesOf = ({ id, entry }: OwnFolder): string[] => given.get(id)?.entries ?? [entry];

/** The entry's text as it was read, before any edit on the page. */
export const entryAsRead = async (folder: OwnFolder): Promise<string | undefined> =>
  (await copyOf(folder)).files.get(folder.entry) ?? undefined;

export async function projectOf(folder: OwnFolder): Promise<Project> {
  const [{ files }, live] = [await copyOf(folder), given.get(folder.id)];
  return {
    entry: folder.entry,
    depth: 0,
    remedies: remediesFor(live !== undefined),
    async find(path) {
      if (!files.has(path) && (await live?.file(path)) && !files.has(path)) files.set(path, null);
      return files.has(path) ? path : undefined;
    },
    async read(path) {
      const known = files.get(path);
      if (typeof known === 'string') return known;
      const bytes = await (await live?.file(path))?.arrayBuffer().catch(() => undefined);
      if (!bytes) throw new InputError(`${path} can no longer be read, so ${AGAIN}.`);
      const text = readText({ name: path, bytes: new Uint8Array(bytes) });
      files.set(path, text);
      return text;
    },
  };
}

/** Stores what was read so far, with what other tabs stored. Returns whether the browser did. */
export async function keepFolder(folder: OwnFolder, bundle?: string): Promise<boolean> {
  const copy = await copyOf(folder);
  const made = bundle === undefined ? [] : [digest(bundle)];
  copy.bundles = [...new Set([...copy.bundles, ...made])];
  const stored = await inDatabase(async (database) => {
    const { store, done } = database.transaction('folders', 'readwrite');
    const all = await store.getAll();
    const before = all.find(({ id }) => id === copy.id);
    const files = new Map([...(before?.files ?? []), ...copy.files]);
    for (const [path, text] of before?.files ?? []) if (text !== null) files.set(path, text);
    const bundles = [...new Set([...(before?.bundles ?? []), ...copy.bundles])].slice(-MOST_BUNDLES);
    const others = all.filter((each) => each !== before).sort((a, b) => b.used - a.used);
    const dropped = others.slice(MOST_FOLDERS - 1).map(({ id }) => store.delete(id));
    return Promise.all([store.put({ ...copy, files, bundles, used: Date.now() }), ...dropped, done]);
  });
  return stored !== undefined;
}

/** The folder from which this browser made that very bundle. A bundle from anywhere else has none. */
export async function folderOfBundle(bundle: string, entry: string): Promise<OwnFolder | undefined> {
  const [wanted, stored] = [digest(bundle), await inDatabase((database) => database.getAll('folders'))];
  const found = [...copies.values(), ...(stored ?? [])].find(({ bundles }) => bundles.includes(wanted));
  return found && { id: found.id, name: found.name, entry };
}
