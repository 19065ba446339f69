/** A run in a folder. Everything new is written beside the old; renaming `run.json` then commits it all at once. */
import { mkdir, readdir, readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { RunStore } from '../../core/run-store';
import { CHECKPOINTS, checkpointName, EVENTS, RECORD } from '../run-layout';
import { emptyRecord, type RunRecord } from '../run-record';
import { type Change, runStore } from '../run-store';
import { EventLog } from './event-log';
import { ifPresent, replaceFile, syncFolder } from './files';
import { CHECKPOINT_NAME, readRecord } from './run-folder';

/** Reading never creates or changes `dir`. A writer should hold `lockFolder(dir)`. */
export function folderStore(dir: string): RunStore {
  const log = new EventLog(join(dir, EVENTS));
  const checkpoints = join(dir, CHECKPOINTS);

  function writeRecord(record: RunRecord): Promise<void> {
    return replaceFile(join(dir, RECORD), `${JSON.stringify(record, null, 2)}\n`);
  }

  /** Frees what `record` does not list. What cannot be freed now is tried again at the next write. */
  async function sweep(record: RunRecord): Promise<void> {
    const listed = record.checkpoints.map(checkpointName);
    for (const name of await readdir(checkpoints).catch(() => [])) {
      if (CHECKPOINT_NAME.test(name) && !listed.includes(name)) await rm(join(checkpoints, name)).catch(() => {});
    }
  }

  async function write({ before, after, events, checkpoint }: Change): Promise<void> {
    // The record comes first, since other files without it would not look like a run.
    if (!(await readRecord(dir))) {
      await mkdir(dir, { recursive: true });
      await writeRecord(before);
    }
    let takeBackEvents: (() => Promise<void>) | undefined;
    try {
      if (checkpoint) {
        await mkdir(checkpoints, { recursive: true });
        await replaceFile(join(checkpoints, checkpointName(checkpoint.entry)), checkpoint.bytes);
        await syncFolder(checkpoints);
      }
      takeBackEvents = await log.writeAfter(before.events, events);
      await writeRecord(after);
    } catch (error) {
      await takeBackEvents?.().catch(() => {});
      await sweep(before);
      throw error;
    }
    await syncFolder(dir);
    await sweep(after);
  }

  return runStore({
    place: dir,
    record: async () => (await readRecord(dir)) ?? emptyRecord(),
    events: async (count) => (await log.read(count)).lines,
    checkpoint: (entry) => ifPresent(readFile(join(checkpoints, checkpointName(entry)))),
    write,
  });
}
