/** An export's files as one download. */
import { Zip, ZipPassThrough } from 'fflate';
import { InputError } from '../../core/errors';
import { pour, type Sink } from '../../export/sink';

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
  await fill(async (name, contents) => {
    const file = new ZipPassThrough(name);
    zip.add(file);
    await pour(contents, async (bytes) => {
      size += bytes.length;
      if (size > MAX_BYTES)
        throw new InputError(
          'This export is larger than the 4 GiB that a zip file holds. Export the adapter, and merge it in PEFT.',
        );
      file.push(bytes);
      blobs.push(new Blob(chunks.splice(0))); // which the browser may move to its disk
    });
    file.push(new Uint8Array(), true);
  });
  zip.end();
  return new Blob([...blobs, ...chunks], { type: 'application/zip' });
}
