/** Unpacks gzip within a size limit. fflate does not look at a member's checksum, so that is done here. */
import { Gunzip } from 'fflate';
import type { DataFile } from '../core/dataset';
import { InputError, isInputError } from '../core/errors';
import { countOf } from './limits';

/** Deflate expands at most about a thousandfold, so one step overshoots the limit by 16 MiB at most. */
const STEP_BYTES = 16 * 1024;
/** fflate copies all that it cannot yet use at each step. No real block or header is this long. */
const MAX_SILENT_BYTES = 2 ** 20;
const TRAILER_BYTES = 8;

const CRC_TABLE = Int32Array.from({ length: 256 }, (_, byte) => {
  let crc = byte;
  for (let bit = 0; bit < 8; bit++) crc = crc & 1 ? 0xedb88320 ^ (crc >>> 1) : crc >>> 1;
  return crc;
});

export function crc32(bytes: Uint8Array, previous = 0): number {
  let crc = ~previous;
  for (let i = 0; i < bytes.length; i++) crc = CRC_TABLE[(crc ^ bytes[i]) & 0xff] ^ (crc >>> 8);
  return ~crc >>> 0;
}

/** `unpacked` says how much has come out so far. */
export function pushInSteps(
  stream: Pick<Gunzip, 'push'>,
  bytes: Uint8Array,
  unpacked: () => number,
  ends = true,
): void {
  for (let at = 0, silent = 0; at < bytes.length; at += STEP_BYTES) {
    const before = unpacked();
    stream.push(bytes.subarray(at, at + STEP_BYTES), ends && at + STEP_BYTES >= bytes.length);
    silent = unpacked() > before ? 0 : silent + STEP_BYTES;
    if (silent > MAX_SILENT_BYTES) throw new Error('the packed data holds nothing');
  }
}

export function isGzip(bytes: Uint8Array): boolean {
  return bytes[0] === 0x1f && bytes[1] === 0x8b;
}

export function gunzip({ name, bytes }: DataFile, maxBytes: number): Uint8Array {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const chunks: Uint8Array[] = [];
  let size = 0;
  let crc = 0;

  const stream = new Gunzip((chunk) => {
    size += chunk.length;
    if (size > maxBytes) {
      throw new InputError(`${name}: it unpacks to more than ${maxBytes / 2 ** 20} MiB. Use a part of the file.`);
    }
    crc = crc32(chunk, crc);
    if (chunk.length > 0) chunks.push(chunk);
  });
  function endMember(end: number): void {
    if (view.getUint32(end - TRAILER_BYTES, true) !== crc) throw new Error('wrong checksum');
    crc = 0;
  }
  stream.onmember = endMember;

  try {
    pushInSteps(stream, bytes, () => size);
    endMember(bytes.length);
  } catch (error) {
    if (isInputError(error)) throw error;
    const line = chunks.reduce((lines, chunk) => lines + countOf(chunk, 0x0a), 1);
    throw new InputError(
      `${name}: the gzip data is cut off or damaged; unpacking got as far as line ${line}. Download or pack it again.`,
    );
  }

  const whole = new Uint8Array(size);
  let offset = 0;
  for (const chunk of chunks) {
    whole.set(chunk, offset);
    offset += chunk.length;
  }
  return whole;
}
