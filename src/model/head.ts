/**
 * A config may tie the head to the embedding while the weights say otherwise. As in transformers, the weights decide:
 * a head that differs from the embedding is used, and a head that is stored alone serves as both.
 */
import CRC32 from 'crc-32';
import type { ModelSource } from '../core/model-source';
import type { SafetensorsReader, TensorEntry } from '../core/safetensors';

export const EMBEDDING = 'model.embed_tokens.weight';
export const HEAD = 'lm_head.weight';
const SLICE_BYTES = 2 ** 20;

export type ByteReader = Pick<SafetensorsReader, 'read'>;

/** Compares the two tensors as they stream past, since Qwen3 and others store a tied head as a copy. */
export class HeadCheck {
  private readonly sums = new Map<string, string>();

  /** `use` may read any part of the tensor, front to back. */
  async watch(reader: ByteReader, entry: TensorEntry, use: (reader: ByteReader) => Promise<void>): Promise<void> {
    if (entry.name !== EMBEDDING && entry.name !== HEAD) return use(reader);
    let [sum, position] = [0, entry.start];
    const read = async (start: number, length: number): Promise<Uint8Array> => {
      const bytes = await reader.read(start, length);
      [sum, position] = [CRC32.buf(bytes, sum), start + length];
      return bytes;
    };
    await use({ read });
    while (position < entry.end) await read(position, Math.min(SLICE_BYTES, entry.end - position));
    this.sums.set(entry.name, `${entry.dtype} ${entry.shape} ${sum}`);
  }

  get differs(): boolean {
    return new Set(this.sums.values()).size > 1;
  }
}

/** The same model, with a `config.json` that says what its weights do. */
export function untied(source: ModelSource): ModelSource {
  return {
    ...source,
    async text(file) {
      const text = await source.text(file);
      if (file !== 'config.json' || text === undefined) return text;
      return JSON.stringify({ ...JSON.parse(text.replace(/^\uFEFF/, '')), tie_word_embeddings: false });
    },
  };
}
