/** The IndexedDB database, and large values in it as rows of chunks. */
import { type DBSchema, type IDBPDatabase, type IDBPTransaction, openDB } from 'idb';
import { type Bytes, joinBytes } from '../../core/bytes';
import { InputError, messageOf } from '../../core/errors';
import { codeOf, tooNew } from '../errors';
import type { RunRecord } from '../run-record';

const NAME = 'rehearse';
const VERSION = 1;
const STORES = ['runs', 'events', 'chunks'] as const;
/** Browsers fail on single values of a hundred megabytes or so. */
const CHUNK_BYTES = 2 ** 23;

export interface RunRow {
  id: string;
  /** Milliseconds since 1970. */
  created: number;
  record: RunRecord;
  inputs: { name: string; sha256: string }[];
  /** What the user calls it. */
  name?: string;
  /** Bytes of the inputs and events together, and of one checkpoint. */
  sizes: { fixed: number; checkpoint: number };
}

/** The run, and what the bytes are: a checkpoint by its step, an input by its position, or transcripts by their event's. */
export type ValueKey = [id: string, kind: 'checkpoint' | 'input' | 'transcripts', which: number];

interface Schema extends DBSchema {
  runs: { key: string; value: RunRow };
  events: { key: [id: string, index: number]; value: string };
  chunks: { key: [...ValueKey, index: number]; value: Bytes };
}

export type Database = IDBPDatabase<Schema>;
type Transaction = IDBPTransaction<Schema, typeof STORES, 'readwrite'>;

export async function openDatabase(): Promise<Database> {
  try {
    const db: Database = await openDB<Schema>(NAME, VERSION, {
      upgrade(created) {
        created.createObjectStore('runs', { keyPath: 'id' });
        created.createObjectStore('events');
        created.createObjectStore('chunks');
      },
      // Or a newer version in another tab would wait for this one forever.
      blocking: () => db.close(),
    });
    return db;
  } catch (error) {
    if (codeOf(error) === 'VersionError') throw tooNew("This browser's database of runs");
    throw new InputError(`This browser's storage is unavailable: ${messageOf(error)}. Allow this site to store data.`);
  }
}

/** All of `work` takes effect or none. It may await only the transaction's requests: anything else commits it early. */
export async function transact(db: Database, work: (tx: Transaction) => Promise<void>): Promise<void> {
  const tx = db.transaction(STORES, 'readwrite', { durability: 'strict' });
  try {
    await Promise.all([work(tx), tx.done]);
  } catch (error) {
    if (tx.error) throw tx.error; // the cause, where its requests only say that they were aborted
    tx.abort();
    throw error;
  }
}

/** Every key that starts with `prefix`. An array sorts after any number or text. */
export function keysUnder(...prefix: (string | number)[]): IDBKeyRange {
  return IDBKeyRange.bound(prefix, [...prefix, []]);
}

export async function putValue(tx: Transaction, key: ValueKey, bytes: Uint8Array): Promise<void> {
  for (let index = 0; index * CHUNK_BYTES < bytes.length; index++) {
    // A copy, since storing a view stores the whole buffer behind it.
    const chunk = new Uint8Array(bytes.subarray(index * CHUNK_BYTES, (index + 1) * CHUNK_BYTES));
    await tx.objectStore('chunks').put(chunk, [...key, index]);
  }
}

/** `undefined` if the browser has lost the files in which it keeps large rows. */
export async function getValue(db: Database, key: ValueKey): Promise<Bytes | undefined> {
  try {
    return joinBytes(await db.getAll('chunks', keysUnder(...key)));
  } catch (error) {
    if (codeOf(error) === 'NotReadableError') return undefined;
    throw error;
  }
}
