/** What readers of deflated data need beside fflate: checksums, and unpacking in steps so that a limit can stop it. */
import type { Inflate } from 'fflate';

/** Deflate expands at most about a thousandfold, so one step overshoots the limit by 16 MiB at most. */
const STEP_BYTES = 16 * 1024;
/** fflate copies all that it cannot yet use at each step. No real block or header is this long. */
const MAX_SILENT_BYTES = 2 ** 20;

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
  stream: Pick<Inflate, 'push'>,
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
