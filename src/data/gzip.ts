/** Unpacks gzip within a size limit. fflate does not look at a member's checksum, so that is done here. */
import { Gunzip } from 'fflate';
import type { DataFile } from '../core/dataset';
import { crc32, pushInSteps } from '../core/deflate';
import { InputError, isInputError } from '../core/errors';
import { countOf } from './limits';

const TRAILER_BYTES = 8;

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
