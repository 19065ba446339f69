/** An export's files as one download. */
import { Zip, ZipPassThrough } from 'fflate';
import { InputError } from '../../core/errors';
import type { Sink } from '../../export/sink';

/** The format's limit of 4 GiB, less room for its directory. */
const MAX_BYTES = 2 ** 32 - 2 ** 20;

/** Nothing is compressed, since weights hardly shrink. */
export async function zipped(fill: (sink: Sink) => Promise<unknown>): Promise<Blob> {
  const blobs: Blob[] = [];
  const chunks: Uint8Array<ArrayBuffer>[] = [];
  let size = 0;
  const zip = new Zip((error, chunk) => {
    if (error) throw error;
    chunks.push(chunk as Uint8Array<ArrayBuffer>);
  });
  await fill(async (name, parts) => {
    size += parts.reduce((sum, part) => sum + part.length, 0);
    if (size > MAX_BYTES)
      throw new InputError(
        'This export is larger than the 4 GiB that a zip file holds. Export the adapter, and merge it in PEFT.',
      );
    const file = new ZipPassThrough(name);
    zip.add(file);
    for (const part of parts) file.push(part);
    file.push(new Uint8Array(), true);
    blobs.push(new Blob(chunks.splice(0))); // which the browser may move to its disk
  });
  zip.end();
  return new Blob([...blobs, ...chunks], { type: 'application/zip' });
}
