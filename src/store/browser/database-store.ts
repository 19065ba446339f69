/** A run in IndexedDB. Each write is one transaction. */
import { gunzipSync, gzipSync, strFromU8, strToU8 } from 'fflate';
import { InputError } from '../../core/errors';
import type { RunStore } from '../../core/run-store';
import { parseRecord } from '../run-record';
import { type Change, runStore } from '../run-store';
import { type Database, getValue, keysUnder, putValue, type RunRow, transact } from './schema';

export function placeOf(id: string): string {
  return `browser run ${id}`;
}

export function existing(row: RunRow | undefined, id: string): RunRow {
  if (row) return row;
  throw new InputError(`There is no ${placeOf(id)}: it was deleted, or the site's data was cleared. Start a new run.`);
}

export function databaseStore(db: Database, id: string): RunStore {
  const place = placeOf(id);

  function write({ before, after, events, outlines, checkpoint }: Change): Promise<void> {
    // Transcripts are kept apart and compressed, so that a long run opens without reading them.
    const rows = events.map((line, i) => {
      const outline = outlines?.get(i);
      return outline ? { line: outline, packed: gzipSync(strToU8(line), { level: 1, mtime: 0 }) } : { line };
    });
    const added = rows.reduce((bytes, { line, packed }) => bytes + line.length + (packed?.length ?? 0), 0);
    return transact(db, async (tx) => {
      const row = existing(await tx.objectStore('runs').get(id), id);
      const kept = after.checkpoints.map(({ step }) => step).filter((step) => step !== checkpoint?.entry.step);
      for (const { step } of before.checkpoints) {
        if (!kept.includes(step)) await tx.objectStore('chunks').delete(keysUnder(id, 'checkpoint', step));
      }
      for (let index = after.events; index < before.events; index++) {
        await tx.objectStore('events').delete([id, index]);
        await tx.objectStore('chunks').delete(keysUnder(id, 'transcripts', index));
      }
      if (checkpoint) await putValue(tx, [id, 'checkpoint', checkpoint.entry.step], checkpoint.bytes);
      for (const [i, { line, packed }] of rows.entries()) {
        await tx.objectStore('events').add(line, [id, before.events + i]);
        if (packed) await putValue(tx, [id, 'transcripts', before.events + i], packed);
      }
      const sizes = { fixed: row.sizes.fixed + added, checkpoint: checkpoint?.bytes.length ?? row.sizes.checkpoint };
      await tx.objectStore('runs').put({ ...row, record: after, sizes });
    });
  }

  return runStore({
    place,
    record: async () => parseRecord(existing(await db.get('runs', id), id).record, place),
    events: (count) => db.getAll('events', IDBKeyRange.bound([id], [id, count], false, true)),
    async transcripts(index) {
      const packed = await getValue(db, [id, 'transcripts', index]);
      try {
        return packed && strFromU8(gunzipSync(packed));
      } catch {
        return undefined; // reported as damage
      }
    },
    checkpoint: ({ step }) => getValue(db, [id, 'checkpoint', step]),
    write,
  });
}
