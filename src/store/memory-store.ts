import type { Bytes } from '../core/bytes';
import type { RunStore } from '../core/run-store';
import { emptyRecord } from './run-record';
import { runStore } from './run-store';

/** A run that lasts as long as the process or the tab: for tests, and for when there is no storage. */
export function memoryStore(): RunStore {
  let record = emptyRecord();
  const log: string[] = [];
  const checkpoints = new Map<number, Bytes>();
  return runStore({
    place: 'the run in memory',
    record: async () => structuredClone(record),
    events: async (count) => log.slice(0, count),
    checkpoint: async ({ step }) => checkpoints.get(step),
    async write({ after, events, checkpoint }) {
      record = after;
      for (const line of events) log.push(line);
      log.length = after.events;
      if (checkpoint) checkpoints.set(checkpoint.entry.step, checkpoint.bytes);
      for (const step of checkpoints.keys()) {
        if (!after.checkpoints.some((entry) => entry.step === step)) checkpoints.delete(step);
      }
    },
  });
}
