/** The runs saved in this browser. The page and its workers may each open it. */

import { sha256Hex } from '../../core/bytes';
import type { DataFile } from '../../core/dataset';
import { InputError, messageOf } from '../../core/errors';
import type { RunHeader, RunStore } from '../../core/run-store';
import { damaged, writeFailed } from '../errors';
import { emptyRecord, headerAsJson, headerOf, parseRecord } from '../run-record';
import { databaseStore, existing, placeOf } from './database-store';
import { type Database, getValue, keysUnder, openDatabase, putValue, type RunRow, transact } from './schema';
import { holdLock } from './web-lock';

export interface RunSummary {
  id: string;
  /** Milliseconds since 1970. */
  created: number;
  name?: string;
  header?: RunHeader;
  /** The steps that have a checkpoint, rising. */
  checkpoints: number[];
  /** What it takes up, less the browser's own bookkeeping. Unknown for a run in memory. */
  bytes?: number;
  /** Why the run cannot be opened. It can still be deleted. */
  problem?: string;
}

export interface RunDatabase {
  /** Newest first. */
  list(): Promise<RunSummary[]>;
  /** Saves a new run with its data files, and returns its id. The header may also be set later, through the store. */
  create(inputs: readonly DataFile[], header?: RunHeader, name?: string): Promise<string>;
  /** Needs no lock, so a run can be renamed while it trains. */
  rename(id: string, name: string): Promise<void>;
  inputs(id: string): Promise<DataFile[]>;
  /** A writer should hold `lock(id)`. */
  store(id: string): RunStore;
  /** Returns the release. Throws an `InputError` while another tab or worker holds the run. */
  lock(id: string): Promise<() => Promise<void>>;
  /** Takes the lock itself, so it refuses a run that is in use. */
  delete(id: string): Promise<void>;
  close(): void;
}

/** Throws an `InputError` where storage is unavailable; `memoryStore` works there. */
export async function openRunDatabase(): Promise<RunDatabase> {
  if (!navigator.locks) {
    throw new InputError('Runs cannot be saved on a page served over plain HTTP. Open it over HTTPS or on localhost.');
  }
  const db = await openDatabase();
  const lock = (id: string): Promise<() => Promise<void>> => holdLock(`rehearse/run/${id}`, placeOf(id));
  return {
    list: async () => (await db.getAll('runs')).sort((a, b) => b.created - a.created).map(summarise),
    create: (inputs, header, name) => createRun(db, inputs, header, name),
    rename: (id, name) =>
      transact(db, async (tx) => {
        await tx.objectStore('runs').put({ ...existing(await tx.objectStore('runs').get(id), id), name });
      }),
    inputs: (id) => readInputs(db, id),
    store: (id) => databaseStore(db, id),
    lock,
    async delete(id) {
      const release = await lock(id);
      await deleteRun(db, id).finally(release);
    },
    close: () => db.close(),
  };
}

function summarise({ id, created, name, sizes, record: stored }: RunRow): RunSummary {
  try {
    const record = parseRecord(stored, placeOf(id));
    const checkpoints = record.checkpoints.map(({ step }) => step);
    const bytes = sizes.fixed + checkpoints.length * sizes.checkpoint;
    return { id, created, name, header: headerOf(record, placeOf(id)), checkpoints, bytes };
  } catch (error) {
    return { id, created, name, checkpoints: [], problem: messageOf(error) };
  }
}

async function createRun(db: Database, files: readonly DataFile[], header?: RunHeader, name?: string): Promise<string> {
  const id = crypto.randomUUID();
  const record = { ...emptyRecord(), header: header && headerAsJson(header) };
  const inputs: RunRow['inputs'] = [];
  for (const { name, bytes } of files) inputs.push({ name, sha256: await sha256Hex(new Uint8Array(bytes)) });
  const sizes = { fixed: files.reduce((sum, { bytes }) => sum + bytes.length, 0), checkpoint: 0 };
  await transact(db, async (tx) => {
    // Later than every other run, even if the clock is coarse or has been set back.
    const others = await tx.objectStore('runs').getAll();
    const created = Math.max(Date.now(), ...others.map((other) => other.created + 1));
    await tx.objectStore('runs').add({ id, created, name, record, inputs, sizes });
    for (const [index, { bytes }] of files.entries()) await putValue(tx, [id, 'input', index], bytes);
  }).catch((error) => Promise.reject(writeFailed('a new run in this browser', error)));
  // Asks the browser not to evict us. Only a page can, and the answer may wait on the user.
  navigator.storage?.persist?.().catch(() => {});
  return id;
}

async function readInputs(db: Database, id: string): Promise<DataFile[]> {
  const row = existing(await db.get('runs', id), id);
  parseRecord(row.record, placeOf(id)); // refuses a newer version
  const files: DataFile[] = [];
  for (const [index, { name, sha256 }] of row.inputs.entries()) {
    const bytes = await getValue(db, [id, 'input', index]);
    if (!bytes || (await sha256Hex(bytes)) !== sha256) throw damaged(placeOf(id), `${name} fails its checksum`);
    files.push({ name, bytes });
  }
  return files;
}

function deleteRun(db: Database, id: string): Promise<void> {
  return transact(db, async (tx) => {
    await tx.objectStore('runs').delete(id);
    await tx.objectStore('events').delete(keysUnder(id));
    await tx.objectStore('chunks').delete(keysUnder(id));
  });
}
