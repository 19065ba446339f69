/** What every `RunStore` does, written once over a medium that only has to keep bytes and replace a record. */

import { type Bytes, sha256Hex } from '../core/bytes';
import { InputError, isInputError } from '../core/errors';
import { type EpisodesEvent, outlineOf, type RunEvent } from '../core/events';
import { isJsonObject, parseJson } from '../core/json';
import { serialQueue } from '../core/queue';
import type { Checkpoint, RunStore } from '../core/run-store';
import { decodeCheckpoint, encodeCheckpoint } from './checkpoint-bytes';
import { damaged, writeFailed } from './errors';
import { type CheckpointEntry, headerAsJson, headerOf, type RunRecord } from './run-record';

export interface Change {
  before: RunRecord;
  after: RunRecord;
  /** Each as one line of JSON. They follow the first `before.events`. */
  events: readonly string[];
  /** For each `episodes` event among them, by its place there, the same without its transcripts. */
  outlines?: ReadonlyMap<number, string>;
  checkpoint?: { entry: CheckpointEntry; bytes: Bytes };
}

export interface RunMedium {
  /** For messages. */
  readonly place: string;
  /** An empty record if nothing has been written. */
  record(): Promise<RunRecord>;
  /** The first `count` events, or as many of them as are there. With `transcripts`, it gives outlines where it has them. */
  events(count: number): Promise<string[]>;
  /** For a medium that keeps transcripts apart: the whole of the `episodes` event at `index`. */
  transcripts?(index: number): Promise<string | undefined>;
  checkpoint(entry: CheckpointEntry): Promise<Bytes | undefined>;
  /** Makes the whole change or none of it, and frees the checkpoints and events that `after` does not count. */
  write(change: Change): Promise<void>;
}

function linesOf(events: readonly RunEvent[]): Pick<Change, 'events' | 'outlines'> {
  const outlines = events.flatMap((event, i): [number, string][] =>
    event.event === 'episodes' ? [[i, JSON.stringify(outlineOf(event))]] : [],
  );
  return { events: events.map((event) => JSON.stringify(event)), outlines: new Map(outlines) };
}

export function runStore(medium: RunMedium): RunStore {
  // Calls take effect in the order in which they were made, whether or not each is awaited.
  const enqueue = serialQueue();
  function inTurn<T>(work: (record: RunRecord) => Promise<T> | T): Promise<T> {
    return enqueue(async () => work(await medium.record()));
  }

  async function write(change: Change): Promise<void> {
    try {
      await medium.write(change);
    } catch (error) {
      throw isInputError(error) ? error : writeFailed(medium.place, error);
    }
  }

  // Writes copy their arguments before they wait, so the caller is free to go on changing them.
  return {
    header: () => inTurn((record) => headerOf(record, medium.place)),
    steps: () => inTurn((record) => record.checkpoints.map(({ step }) => step)),
    checkpoint: (step) => inTurn((record) => readCheckpoint(medium, record, step)),
    events: () =>
      inTurn(async (record) =>
        Promise.all((await readEvents(medium, record)).map((event, i) => whole(medium, event, i))),
      ),
    async *replay() {
      const events = await inTurn((record) => readEvents(medium, record));
      for (const [index, event] of events.entries()) yield whole(medium, event, index);
    },
    outline: () => inTurn(async (record) => (await readEvents(medium, record)).map(outlineOf)),
    episodes: (step, split) =>
      inTurn(async (record) => {
        const events = await readEvents(medium, record);
        const index = events.findIndex((e) => e.event === 'episodes' && e.step === step && e.split === split);
        return index < 0 ? undefined : ((await whole(medium, events[index], index)) as EpisodesEvent);
      }),

    async setHeader(given) {
      const header = headerAsJson(given);
      await inTurn((before) => write({ before, after: { ...before, header }, events: [] }));
    },

    dropDamaged: () =>
      inTurn(async (before) => {
        const [last, previous] = before.checkpoints.toReversed();
        if (!previous || (await isWhole(await medium.checkpoint(last), last))) return undefined;
        if (!(await isWhole(await medium.checkpoint(previous), previous)))
          throw damaged(
            medium.place,
            `the checkpoints of steps ${previous.step} and ${last.step} are missing or fail their checksums`,
          );
        const later = (await readEvents(medium, before)).findIndex(
          (each) => 'step' in each && each.step > previous.step,
        );
        const events = later < 0 ? before.events : later;
        await write({ before, after: { ...before, events, checkpoints: before.checkpoints.slice(0, -1) }, events: [] });
        return last.step;
      }),

    async append(given) {
      const lines = linesOf(given);
      await inTurn((before) =>
        write({ before, after: { ...before, events: before.events + lines.events.length }, ...lines }),
      );
    },

    async commit(checkpoint, given, keep) {
      const { step } = checkpoint;
      const bytes = encodeCheckpoint(checkpoint);
      const lines = linesOf(given);
      const kept = new Set(keep);
      await inTurn(async (before) => {
        const entry = { step, sha256: await sha256Hex(bytes) };
        const others = before.checkpoints.filter((other) => other.step !== step && kept.has(other.step));
        const checkpoints = [...others, entry].sort((a, b) => a.step - b.step);
        const after = { ...before, events: before.events + lines.events.length, checkpoints };
        await write({ before, after, ...lines, checkpoint: { entry, bytes } });
      });
    },
  };
}

async function isWhole(bytes: Bytes | undefined, entry: CheckpointEntry): Promise<boolean> {
  return bytes !== undefined && (await sha256Hex(bytes)) === entry.sha256;
}

async function readCheckpoint(medium: RunMedium, record: RunRecord, step: number): Promise<Checkpoint> {
  const entry = record.checkpoints.find((other) => other.step === step);
  if (!entry) {
    const steps = record.checkpoints.map((other) => other.step).join(', ');
    const remedy = steps ? `Choose one of: ${steps}.` : 'It has none yet: train first.';
    throw new InputError(`There is no checkpoint of step ${step} in ${medium.place}. ${remedy}`);
  }
  const bytes = await medium.checkpoint(entry);
  if (bytes && (await isWhole(bytes, entry)))
    return decodeCheckpoint(bytes, `The checkpoint of step ${step} in ${medium.place}`);

  // Readers take no lock, so a writer may have replaced or dropped it since we read the record.
  const now = await medium.record();
  if (!now.checkpoints.some(({ sha256 }) => sha256 === entry.sha256)) return readCheckpoint(medium, now, step);
  throw new InputError(
    `The checkpoint of step ${step} in ${medium.place} is damaged: it ${bytes ? 'fails its checksum' : 'is missing'}. ` +
      'Use another step, or restore the run from a copy.',
  );
}

async function readEvents(medium: RunMedium, record: RunRecord): Promise<RunEvent[]> {
  const lines = await medium.events(record.events);
  const place = `The event log of ${medium.place}`;
  if (lines.length < record.events) throw damaged(place, `it has ${lines.length} of its ${record.events} events`);
  return lines.map((line, index) => parseEvent(medium, line, index));
}

function parseEvent(medium: RunMedium, line: string | undefined, index: number): RunEvent {
  const event = line && parseJson(line);
  if (isJsonObject(event) && typeof event.event === 'string') return event as unknown as RunEvent;
  throw damaged(`The event log of ${medium.place}`, `line ${index + 1} is no event`);
}

async function whole(medium: RunMedium, event: RunEvent, index: number): Promise<RunEvent> {
  if (event.event !== 'episodes' || !medium.transcripts) return event;
  return parseEvent(medium, await medium.transcripts(index), index);
}
