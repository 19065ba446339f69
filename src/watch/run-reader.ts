/**
 * Follows a run's folder while another process may be writing it. It takes no lock and writes nothing. It reads only
 * the events that the run's record counts, and each of them once, however often it is asked.
 */
import { createReadStream } from 'node:fs';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { SPLITS, type Split } from '../core/environment';
import { outlineOf, type RunEvent } from '../core/events';
import { parseJson } from '../core/json';
import { damaged } from '../store/errors';
import { checkEvent } from '../store/event-schema';
import { linesIn } from '../store/node/event-log';
import { ifPresent } from '../store/node/files';
import { readRecord } from '../store/node/run-folder';
import { EVENTS } from '../store/run-layout';
import type { RunRecord } from '../store/run-record';

/** Transcripts are nearly all of a log, so a line that begins like this is parsed only when it is asked for. */
const EPISODES = new RegExp(`^\\{"event":"episodes","step":(\\d+),"split":"(${SPLITS.join('|')})",`);

export class RunReader {
  record?: RunRecord;
  /** Without their transcripts. It becomes another array if the run goes back a step, or is replaced. */
  events: RunEvent[] = [];
  /** Where the line of each event begins, and where the last one ends. */
  private offsets = [0];
  private lastLine: Buffer = Buffer.alloc(0);
  private readonly log: string;

  constructor(readonly dir: string) {
    this.log = join(dir, EVENTS);
  }

  /** Calls must not overlap. */
  async update(): Promise<void> {
    const record = await readRecord(this.dir);
    if (JSON.stringify(record) === JSON.stringify(this.record) && this.events.length === (record?.events ?? 0)) return;
    const [count, known] = [record?.events ?? 0, this.events.length];
    if (known > count || (known > 0 && !this.lastLine.equals(await this.bytes(known - 1, known)))) {
      this.events = [];
      this.offsets = [0];
    }
    const { events, offsets } = this;
    const unread = count > events.length ? await this.bytes(events.length) : Buffer.alloc(0);
    for (const line of linesIn(unread, count - events.length)) {
      const [, step, split] = EPISODES.exec(line.toString('utf8', 0, 80)) ?? [];
      const outline = step && ({ event: 'episodes', step: Number(step), split, episodes: [] } as RunEvent);
      events.push(outline || outlineOf(this.parse(line, events.length)));
      offsets.push(offsets[offsets.length - 1] + line.length);
      this.lastLine = line;
    }
    this.lastLine = Buffer.from(this.lastLine); // a view would keep the whole log in memory
    if (events.length < count) throw damaged(this.log, `it has ${events.length} of its ${count} events`);
    this.record = record;
  }

  /** As of the last update. */
  async episodes(step: number, split: Split): Promise<RunEvent | undefined> {
    const index = this.events.findIndex((e) => e.event === 'episodes' && e.step === step && e.split === split);
    return index < 0 ? undefined : this.parse(await this.bytes(index, index + 1), index);
  }

  /** From the line `first` up to the line `end`, or to the end of the file. */
  private async bytes(first: number, end?: number): Promise<Buffer> {
    const range = { start: this.offsets[first], end: end === undefined ? Infinity : this.offsets[end] - 1 };
    return (
      (await ifPresent(buffer(createReadStream(this.log, { ...range, highWaterMark: 2 ** 20 })))) ?? Buffer.alloc(0)
    );
  }

  private parse(line: Buffer, index: number): RunEvent {
    const event = parseJson(new TextDecoder().decode(line)) as unknown as RunEvent;
    checkEvent(event, `Line ${index + 1} of ${this.log}`);
    return event;
  }
}
