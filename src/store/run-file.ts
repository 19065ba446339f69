/** A run as one file: a zip of the run folder, with the run's name and its data files beside it. */
import { strFromU8, strToU8, Zip, ZipDeflate } from 'fflate';
import { z } from 'zod';
import { type Bytes, sha256Hex } from '../core/bytes';
import type { DataFile } from '../core/dataset';
import { InputError, isInputError, messageOf } from '../core/errors';
import { outlineOf, type RunEvent } from '../core/events';
import { parseJson } from '../core/json';
import type { RunStore } from '../core/run-store';
import { sizeMeter } from '../core/size-meter';
import { unzip } from '../data/zip';
import { checkedLayout, encodeCheckpoint } from './checkpoint-bytes';
import { damaged } from './errors';
import { checkEvent } from './event-schema';
import { CHECKPOINTS, checkpointName, EVENTS, RECORD } from './run-layout';
import { type CheckpointEntry, emptyRecord, headerAsJson, parseRecord } from './run-record';
import { runStore } from './run-store';

export interface PortableRun {
  name?: string;
  inputs: DataFile[];
  store: RunStore;
}

/** Of the file, and of what it unpacks to. */
export const MAX_RUN_BYTES = 1.5 * 2 ** 30;
/** Of the record, and of one event. Half of the longest string that V8 can hold. */
const MAX_JSON_BYTES = 256 * 2 ** 20;
const ABOUT = 'about.json';
const inputPath = (position: number): string => `inputs/${position}`;
const aboutSchema = z.object({ name: z.string().optional(), inputs: z.array(z.string()) });

export function tooLarge(place: string): InputError {
  const most = MAX_RUN_BYTES / 2 ** 30;
  return new InputError(`${place} is over ${most} GiB unpacked, which is more than a run file may hold.`);
}

function checkedJson(bytes: Uint8Array, place: string): Uint8Array {
  if (bytes.length <= MAX_JSON_BYTES) return bytes;
  const most = MAX_JSON_BYTES / 2 ** 20;
  throw new InputError(
    `${place} has an event or a record of over ${most} MiB, which is more than a run file may hold.`,
  );
}

/** Nothing may write to the run meanwhile. */
export async function packRun({ name, inputs, store }: PortableRun): Promise<Blob> {
  const parts: Bytes[] = [];
  const zip = new Zip((error, part) => {
    if (error) throw error;
    parts.push(part as Bytes);
  });
  const spend = sizeMeter(MAX_RUN_BYTES, () => tooLarge('This run'));
  function begin(path: string): (bytes: Uint8Array, last: boolean) => void {
    const entry = new ZipDeflate(path, { level: 1 });
    zip.add(entry);
    return (bytes, last) => {
      spend(bytes.length);
      entry.push(bytes, last);
    };
  }

  const header = await store.header();
  const record = { ...emptyRecord(), header: header && headerAsJson(header) };
  const log = begin(EVENTS);
  for await (const event of store.replay()) {
    log(checkedJson(strToU8(`${JSON.stringify(event)}\n`), 'This run'), false);
    record.events++;
  }
  log(new Uint8Array(), true);
  for (const step of await store.steps()) {
    const bytes = encodeCheckpoint(await store.checkpoint(step));
    const entry = { step, sha256: await sha256Hex(bytes) };
    record.checkpoints.push(entry);
    begin(`${CHECKPOINTS}/${checkpointName(entry)}`)(bytes, true);
  }
  for (const [position, { bytes }] of inputs.entries()) begin(inputPath(position))(bytes, true);
  begin(ABOUT)(strToU8(JSON.stringify({ name, inputs: inputs.map((input) => input.name) })), true);
  begin(RECORD)(strToU8(JSON.stringify(record, null, 2)), true);
  zip.end();
  return new Blob(parts, { type: 'application/zip' });
}

/** The files by their paths inside the run, which may itself lie in a folder, as when a person zips one. */
async function unzipRun(bytes: Uint8Array, place: string): Promise<Map<string, Uint8Array>> {
  const spend = sizeMeter(MAX_RUN_BYTES, () => tooLarge(place));
  let files: [string, Uint8Array][];
  try {
    files = [...(await unzip(bytes, () => true, spend))];
  } catch (error) {
    if (isInputError(error)) throw error;
    throw new InputError(`${place} is not a whole zip file (${messageOf(error)}). Give a file that Save made.`);
  }
  const records = files.filter(([path]) => `/${path}`.endsWith(`/${RECORD}`));
  if (records.length !== 1)
    throw new InputError(
      `${place} holds ${records.length} runs. Give a file that Save made, or a zip of one run's folder.`,
    );
  const folder = records[0][0].slice(0, -RECORD.length);
  return new Map(files.flatMap(([path, file]) => (path.startsWith(folder) ? [[path.slice(folder.length), file]] : [])));
}

function* linesOf(log: Uint8Array, count: number): Generator<Uint8Array> {
  for (let start = 0, line = 0; start < log.length && line < count; line++) {
    const end = log.indexOf(0x0a, start) + 1 || log.length;
    yield log.subarray(start, end);
    start = end;
  }
}

/** Its record and events are checked at once, and each checkpoint as it is read. The store cannot be written to. */
export async function unpackRun(bytes: Uint8Array, place: string): Promise<PortableRun> {
  const files = await unzipRun(bytes, place);
  const json = (file?: Uint8Array): unknown => file && parseJson(strFromU8(checkedJson(file, place)));
  const record = parseRecord(json(files.get(RECORD)), place);
  if (!record.header) throw damaged(place, 'it has no settings');
  const lines: Uint8Array[] = [];
  const outlines = Array.from(linesOf(files.get(EVENTS) ?? new Uint8Array(), record.events), (line, index) => {
    lines.push(line);
    const event = json(line) as RunEvent;
    checkEvent(event, `${place}, line ${index + 1} of ${EVENTS},`);
    return JSON.stringify(outlineOf(event));
  });
  const about =
    files.has(ABOUT) || files.has(inputPath(0)) ? aboutSchema.safeParse(json(files.get(ABOUT))).data : { inputs: [] };
  if (!about) throw damaged(place, `its ${ABOUT} cannot be read`);
  const inputs = about.inputs.map((name, position) => {
    const input = files.get(inputPath(position));
    if (!input) throw damaged(place, `its copy of ${name} is missing`);
    return { name, bytes: input };
  });
  async function checkpoint(entry: CheckpointEntry): Promise<Bytes | undefined> {
    const file = files.get(`${CHECKPOINTS}/${checkpointName(entry)}`);
    const which = `The checkpoint of step ${entry.step} in ${place}`;
    if (file && checkedLayout(file, which).__metadata__.step !== entry.step)
      throw damaged(which, 'it holds another step');
    return file && new Uint8Array(file);
  }
  const store = runStore({
    place,
    record: async () => record,
    events: async () => outlines,
    transcripts: async (index) => strFromU8(lines[index]),
    checkpoint,
    write: () => Promise.reject(new Error('A run file is read-only')),
  });
  return { name: about.name, inputs, store };
}
