/** Reads TensorBoard’s event files back. */
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { PbfReader } from 'pbf';
import { expect } from 'vitest';

/** CRC-32C bit by bit, masked as in a TFRecord. */
function checksum(bytes: Uint8Array) {
  let crc = ~0;
  for (const byte of bytes) {
    crc ^= byte;
    for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (crc & 1 ? 0x82f63b78 : 0);
  }
  return (((~crc >>> 15) | (~crc << 17)) + 0xa282ead8) >>> 0;
}

function* recordsIn(bytes: Buffer) {
  for (let at = 0; at < bytes.length; ) {
    const end = at + 12 + Number(bytes.readBigUInt64LE(at));
    expect(bytes.readUInt32LE(at + 8)).toBe(checksum(bytes.subarray(at, at + 8)));
    expect(bytes.readUInt32LE(end)).toBe(checksum(bytes.subarray(at + 12, end)));
    yield bytes.subarray(at + 12, end);
    at = end + 4;
  }
}

export function eventFiles(run: string) {
  const folder = join(run, 'tensorboard');
  return readdirSync(folder).flatMap((name) => (name.includes('tfevents') ? join(folder, name) : []));
}

/** Each tag's steps and values, as written: nothing is purged. */
export function scalarsIn(run: string) {
  const scalars = {};
  const readValue = (field, value, pbf) => (value[field] = field === 1 ? pbf.readString() : pbf.readFloat());
  const readSummary = (_, values, pbf) => values.push(pbf.readMessage(readValue, {}));
  const readEvent = (field, event, pbf) => {
    if (field === 2) event.step = pbf.readVarint();
    if (field === 5) pbf.readMessage(readSummary, event.values);
  };
  for (const record of eventFiles(run).flatMap((file) => [...recordsIn(readFileSync(file))])) {
    const { step, values } = new PbfReader(record).readFields(readEvent, { values: [] });
    for (const { 1: tag, 2: value } of values) scalars[tag] = [...(scalars[tag] ?? []), [step, value]];
  }
  return scalars;
}

/** What the files should say of the main curves. */
export function expectedScalars(events) {
  const steps = events.filter(({ event }) => event === 'step');
  const success = (name) =>
    events.flatMap(({ event, split, step, success }) =>
      event === 'eval' && split === name ? [[step, Math.fround(success)]] : [],
    );
  return {
    'train/reward': steps.map(({ step, metrics }) => [step, Math.fround(metrics.reward)]),
    'train/seconds': steps.map(({ step, seconds }) => [step, Math.fround(seconds)]),
    'dev/success': success('dev'),
    'test/success': success('test'),
  };
}
