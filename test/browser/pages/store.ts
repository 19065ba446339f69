/** The part of the storage tests that runs in the page. */
import { openDB } from 'idb';
import { joinBytes, sha256Hex } from '../../../src/core/bytes';
import type { ModelSource } from '../../../src/core/model-source';
import { importedSource, importFolder } from '../../../src/store/browser/imported-models';
import { opfsCache } from '../../../src/store/browser/opfs-cache';
import { openRunDatabase } from '../../../src/store/browser/run-database';
import { readJsonEntry, writeEntry, writeJsonEntry } from '../../../src/store/file-cache';
import { type HubOptions, hubSource } from '../../../src/store/hub/hub-source';
import { commitStep, contentsOf, HEADER, noise } from '../../unit/store/samples';
import { STORE_CASES } from '../../unit/store/store-cases';

export type HubSettings = Omit<HubOptions, 'cache'>;

let opened: ReturnType<typeof openRunDatabase> | undefined;
function runs() {
  opened ??= openRunDatabase();
  return opened;
}

export async function runCase(name: string) {
  const db = await runs();
  const id = await db.create([]);
  return STORE_CASES[name].run(db.store(id), () => db.store(id));
}

/** A run with `steps` commits and inputs of these sizes, each a view of a larger buffer. */
export async function createRun(steps: number, inputSizes: number[] = []) {
  const db = await runs();
  const inputs = inputSizes.map((size) => ({ name: 'año.jsonl', bytes: noise(size + 3).subarray(3) }));
  const id = await db.create(inputs, HEADER);
  for (let step = 0; step < steps; step++) await commitStep(db.store(id), step);
  return id;
}

export const list = async () => (await runs()).list();
export const remove = async (id: string) => (await runs()).delete(id);
export const contents = async (id: string) => contentsOf((await runs()).store(id));
export const commit = async (id: string, step: number, length?: number) =>
  commitStep((await runs()).store(id), step, length);

export async function inputHashes(id: string) {
  const inputs = await (await runs()).inputs(id);
  return Promise.all(inputs.map(async ({ name, bytes }) => [name, await sha256Hex(bytes.slice())]));
}

let release: () => Promise<void>;
export async function lock(id: string) {
  release = await (await runs()).lock(id);
}
export const unlock = () => release();

/** What the database really holds, with each chunk as the size of its buffer. */
export async function rawRows() {
  const db = await openDB('rehearse');
  const chunks = (await db.getAll('chunks')).map((chunk) => chunk.buffer.byteLength);
  return { runs: await db.count('runs'), events: await db.count('events'), chunks };
}

export async function overwriteRow(store: string, value: unknown, key?: IDBValidKey) {
  await (await openDB('rehearse')).put(store, value, key);
}

export async function upgradeDatabase() {
  (await openDB('rehearse', 2)).close();
}

export const LENGTH = 800_000; // two chunks

export async function startCommitting(id: string) {
  await lock(id);
  const store = (await runs()).store(id);
  let step = ((await store.steps()).at(-1) ?? -1) + 1;
  await commitStep(store, step, LENGTH);
  void (async () => {
    for (;;) await commitStep(store, ++step, LENGTH);
  })();
}

async function hashes(source: ModelSource, files: string[]) {
  const result: (string | undefined)[] = [];
  for (const file of files) {
    const stream = await source.stream(file);
    const chunks: Uint8Array[] = [];
    for await (const chunk of stream?.chunks ?? []) chunks.push(chunk);
    result.push(stream && (await sha256Hex(joinBytes(chunks))));
  }
  return result;
}

const openHub = (settings: HubSettings) =>
  hubSource('acme/tiny', { cache: opfsCache(), patience: { retryMs: 1 }, ...settings });

export const readHub = async (settings: HubSettings, files: string[]) => hashes(await openHub(settings), files);

export async function stopReadingEarly(settings: HubSettings, file: string) {
  for await (const chunk of (await (await openHub(settings)).stream(file))?.chunks ?? []) return chunk.length;
}

export async function whileWriting() {
  const cache = opfsCache();
  const [first, second] = [await cache.write(['a']), await cache.write(['a'])];
  await first.write(new TextEncoder().encode('1'));
  const during = await cache.read(['a']);
  await second.discard();
  await first.finish();
  return [during, await readJsonEntry(cache, ['a'])];
}

/** With a stream that ignores where a view starts and ends, as Safari's does. */
export async function writePartialView() {
  const { write } = FileSystemWritableFileStream.prototype;
  FileSystemWritableFileStream.prototype.write = function (view: Uint8Array<ArrayBuffer>) {
    return write.call(this, view.buffer);
  };
  await writeEntry(opfsCache(), ['a'], [new TextEncoder().encode('1234').subarray(1, 3)]);
  return readJsonEntry(opfsCache(), ['a']);
}

/** Leaves a file half written. Only for a worker, which is then ended. */
export async function startWithoutStreams() {
  Reflect.deleteProperty(FileSystemFileHandle.prototype, 'createWritable');
  await (await opfsCache().write(['a'])).write(Uint8Array.of(1));
}

/** The same as `whileWriting`, and then an entry is replaced. Only for a worker. */
export async function writeWithoutStreams() {
  Reflect.deleteProperty(FileSystemFileHandle.prototype, 'createWritable');
  const seen = await whileWriting();
  await writeJsonEntry(opfsCache(), ['a'], 2);
  return [...seen, await readJsonEntry(opfsCache(), ['a'])];
}

export function hideOpfs() {
  Object.defineProperty(navigator, 'storage', { value: undefined });
}

/** The names of all files in OPFS but the hub's listings. */
export async function cachedFiles(folder?: FileSystemDirectoryHandle): Promise<string[]> {
  const names: string[] = [];
  for await (const entry of (folder ?? (await navigator.storage.getDirectory())).values()) {
    if (entry.kind === 'file') names.push(entry.name);
    else if (entry.name !== 'revisions') names.push(...(await cachedFiles(entry)));
  }
  return names.sort();
}

export const importPicked = () =>
  importFolder(
    Array.from(document.querySelector('input')?.files ?? [], (file) => new File([file], file.webkitRelativePath)),
  );
export const readImported = async (name: string, files: string[]) => hashes(await importedSource(name), files);

interface Dump {
  name: string;
  version: number;
  stores: { name: string; keyPath: string | null; records: { key: IDBValidKey; value?: unknown; base64?: string }[] }[];
}

/** Builds the database from a dump of its records, with none of the product's code. */
export async function restoreDump({ name, version, stores }: Dump) {
  const db = await openDB(name, version, {
    upgrade(created) {
      for (const { name, keyPath } of stores) created.createObjectStore(name, { keyPath });
    },
  });
  for (const { name, keyPath, records } of stores) {
    for (const { key, value, base64 } of records) {
      const stored = base64 === undefined ? value : Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0));
      await db.put(name, stored, keyPath === null ? key : undefined);
    }
  }
  db.close();
}
