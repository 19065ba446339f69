/** Unpacks gzip within a size limit, with pako. Chromium's `DecompressionStream` refuses gzip files that were joined. */
import { Inflate, type ZStream } from 'pako';
import type { DataFile } from '../core/dataset';
import { InputError } from '../core/errors';
import { countOf } from './limits';

export function isGzip(bytes: Uint8Array): boolean {
  return bytes[0] === 0x1f && bytes[1] === 0x8b;
}

export function gunzip({ name, bytes }: DataFile, maxBytes: number): Uint8Array {
  const stream = new Inflate();
  let [size, line] = [0, 1];
  let state: ZStream | undefined;
  stream.onStart = (started) => {
    state = started;
  };
  stream.onData = (chunk) => {
    size += chunk.length;
    if (size > maxBytes)
      throw new InputError(`${name}: it unpacks to more than ${maxBytes / 2 ** 20} MiB. Use a part of the file.`);
    line += countOf(chunk, 0x0a);
    stream.chunks.push(chunk);
  };
  // pako takes a zero byte after a member for padding, whatever follows it.
  if (stream.push(bytes, true) && bytes.subarray(state?.next_in).every((byte) => byte === 0)) return stream.result;
  if (state) line += countOf(state.output.subarray(0, state.next_out), 0x0a);
  throw new InputError(
    `${name}: the gzip data is cut off or damaged; unpacking got as far as line ${line}. Download or pack it again.`,
  );
}
