/**
 * A copy of a run's scalars for TensorBoard. An event is copied only once the run has stored it, and whenever training
 * starts the copy is brought level with the store. So wherever a kill falls, no step is there twice or stays missing.
 */
import { constants } from 'node:fs';
import { appendFile, mkdir, readdir, readFile, truncate } from 'node:fs/promises';
import { join } from 'node:path';
import { messageOf } from '../core/errors';
import type { Metrics, RunEvent } from '../core/events';
import type { RunStore } from '../core/run-store';
import { sum } from '../rl/statistics';
import { countWritten, type Entry, OPENING, recordOf, scalars } from './event-file';

export const TENSORBOARD = 'tensorboard';
const OWN_FILE = /^events\.out\.tfevents\.[\d.]+\.rehearse$/;

function entriesOf(event: RunEvent): Entry[] {
  const tagged = (group: string, step: number, metrics: Metrics): Entry =>
    scalars(step, Object.fromEntries(Object.entries(metrics).map(([name, value]) => [`${group}/${name}`, value])));
  switch (event.event) {
    case 'warm-start':
      return event.losses.map((loss, update) => tagged('warm-start', update + 1, { loss }));
    case 'step':
      return [tagged('train', event.step, { seconds: event.seconds, ...event.metrics })];
    case 'eval':
      return [tagged(event.split, event.step, { ...event.metrics, tasks: event.tasks, success: event.success })];
    default:
      return [];
  }
}

/** A run stores how long its steps took but not when, so they are dated as if they had run without a break until now. */
function recordsOf(events: readonly RunEvent[]): Buffer[] {
  const seconds = events.map((event) => (event.event === 'step' ? event.seconds : 0));
  let time = Date.now() / 1000 - sum(seconds);
  return events.flatMap((event, index) => {
    time += seconds[index];
    return entriesOf(event).map((entry) => recordOf(entry, time));
  });
}

/** Adds what the latest file lacks or, if it holds anything that the run does not, begins another. Returns the file. */
async function catchUp(folder: string, events: readonly RunEvent[]): Promise<string> {
  await mkdir(folder, { recursive: true });
  const files = (await readdir(folder)).flatMap((name) => (OWN_FILE.test(name) ? join(folder, name) : [])).sort();
  const now = Date.now() / 1000;
  const latest = files.at(-1);
  const written = latest ? countWritten(await readFile(latest), [...OPENING, ...events.flatMap(entriesOf)]) : undefined;
  const file =
    latest && written !== undefined ? latest : join(folder, `events.out.tfevents.${now.toFixed(3)}.rehearse`);
  // A running TensorBoard stalls for good at a file that has been deleted, so an outdated one is only emptied.
  for (const each of files) if (each !== latest || written === undefined) await truncate(each);
  const records = [...OPENING.map((entry) => recordOf(entry, now)), ...recordsOf(events)];
  await appendFile(file, Buffer.concat(records.slice(written)));
  return file;
}

/** For the writer of the run in `dir`. A copy that cannot be written never stops training, and `warn` hears of it. */
export function withTensorBoard(store: RunStore, dir: string, warn: (step: number, message: string) => void): RunStore {
  const folder = join(dir, TENSORBOARD);
  let file: string | undefined;
  let failing = false;

  async function copy(events: readonly RunEvent[]): Promise<void> {
    // If the file has been deleted, this must not make one without the history.
    const flag = constants.O_WRONLY | constants.O_APPEND;
    if (file) await appendFile(file, Buffer.concat(recordsOf(events)), { flag }).catch(() => (file = undefined));
    try {
      file ??= await catchUp(folder, await store.outline());
      failing = false;
    } catch (error) {
      const message = `TensorBoard’s files cannot be written (${messageOf(error)}). Training goes on, and they catch up once ${folder} is a folder that can be written to.`;
      if (!failing) warn((await store.steps()).at(-1) ?? 0, message);
      failing = true;
    }
  }

  return {
    ...store,
    // Training begins with this, under the run's lock.
    async dropDamaged() {
      const dropped = await store.dropDamaged();
      file = undefined;
      await copy([]);
      return dropped;
    },
    commit: (checkpoint, events, keep) => store.commit(checkpoint, events, keep).then(() => copy(events)),
    append: (events) => store.append(events).then(() => copy(events)),
  };
}
