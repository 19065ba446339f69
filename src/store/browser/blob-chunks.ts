import type { Bytes } from '../../core/bytes';
import { InputError, messageOf } from '../../core/errors';

/** Imported models are named by the hashes of these chunks, so another size would rename them. */
const CHUNK_BYTES = 2 ** 22;

export async function* chunksOf(file: File): AsyncGenerator<Bytes> {
  for (let start = 0; start < file.size; start += CHUNK_BYTES) {
    const buffer = await file
      .slice(start, start + CHUNK_BYTES)
      .arrayBuffer()
      .catch((error) => {
        throw new InputError(
          `Cannot read ${file.name}, which may have changed or moved (${messageOf(error)}). Try again.`,
        );
      });
    yield new Uint8Array(buffer);
  }
}
