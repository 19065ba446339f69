/** TensorBoard's event files: TFRecords of the message `Event` in its event.proto, holding scalars. */
import CRC32C from 'crc-32/crc32c.js';
import { PbfWriter } from 'pbf';
import type { Metrics } from '../core/events';

/** Writes all of an `Event` but its time. */
export type Entry = (event: PbfWriter) => void;

const EVENT = { wallTime: 1, step: 2, fileVersion: 3, summary: 5, sessionLog: 7 };
const SUMMARY = { value: 1 };
const VALUE = { tag: 1, simpleValue: 2 };
const SESSION_LOG = { status: 1 };
const START = 1;
/** In a record, the time follows the length, the length's checksum and the field's tag. */
const TIME_OFFSET = 8 + 4 + 1;

function maskedCrc(bytes: Uint8Array): Buffer {
  const crc = CRC32C.buf(bytes);
  const masked = Buffer.alloc(4);
  masked.writeUInt32LE((((crc >>> 15) | (crc << 17)) + 0xa282ead8) >>> 0);
  return masked;
}

export function recordOf(entry: Entry, wallTime: number): Buffer {
  const event = new PbfWriter();
  event.writeDoubleField(EVENT.wallTime, wallTime);
  entry(event);
  const data = event.finish();
  const length = Buffer.alloc(8);
  length.writeBigUInt64LE(BigInt(data.length));
  return Buffer.concat([length, maskedCrc(length), data, maskedCrc(data)]);
}

/** What a file begins with. The start of a session makes a running TensorBoard forget the file before this one. */
export const OPENING: Entry[] = [
  (event) => event.writeStringField(EVENT.fileVersion, 'brain.Event:2'),
  (event) =>
    event.writeMessage(EVENT.sessionLog, (status, log) => log.writeVarintField(SESSION_LOG.status, status), START),
];

function writeValue([tag, value]: [string, number], message: PbfWriter): void {
  message.writeStringField(VALUE.tag, tag);
  message.writeFloatField(VALUE.simpleValue, value || 0); // as in a run's JSON, which has no -0
}

function writeSummary(values: Metrics, message: PbfWriter): void {
  for (const entry of Object.entries(values))
    if (Number.isFinite(entry[1])) message.writeMessage(SUMMARY.value, writeValue, entry);
}

/** `values` are by tag. One that is not finite is left out. */
export function scalars(step: number, values: Metrics): Entry {
  return (event) => {
    event.writeVarintField(EVENT.step, step);
    event.writeMessage(EVENT.summary, writeSummary, values);
  };
}

/** How many of `entries` the file holds, whenever they were written. `undefined` if it holds anything else. */
export function countWritten(file: Buffer, entries: readonly Entry[]): number | undefined {
  let count = 0;
  for (let at = 0; at < file.length; count++) {
    if (count === entries.length || at + TIME_OFFSET + 8 > file.length) return undefined;
    const record = recordOf(entries[count], file.readDoubleLE(at + TIME_OFFSET));
    if (!record.equals(file.subarray(at, at + record.length))) return undefined;
    at += record.length;
  }
  return count;
}
