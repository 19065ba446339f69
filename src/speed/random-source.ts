/** A model of any shape in bf16, made up as it streams, so that it needs neither a disk nor its size in memory. */
import type { ModelSource } from '../core/model-source';
import { encodeHeader } from '../core/safetensors';
import { uniformStream } from '../core/seed';
import { baseLayout, flatPlaces } from '../model/layout';
import { parseShape } from '../model/shape';
import { bytesOf, truncatedToBf16 } from '../tensor/formats';

/** A prime, so that rows differ although the numbers come round again. */
const PERIOD = 524_287;

function bf16(number: () => number): Uint8Array {
  const floats = Float32Array.from({ length: PERIOD }, number);
  return bytesOf(truncatedToBf16(floats));
}

/** The text of a tied model's config.json. `sizes` are width, layers, heads, KV heads, inner width and vocabulary. */
export function modelConfig(family: object, sizes: readonly number[]): string {
  const [width, layers, heads, keyValueHeads, inner, vocabulary] = sizes;
  return JSON.stringify({
    ...family,
    hidden_size: width,
    num_hidden_layers: layers,
    num_attention_heads: heads,
    num_key_value_heads: keyValueHeads,
    intermediate_size: inner,
    vocab_size: vocabulary,
    tie_word_embeddings: true,
  });
}

/** Matrices are uniform within ±1/√width, gains are one, and biases are as small as the matrices' numbers. */
export function randomSource(name: string, config: string): ModelSource {
  const shape = parseShape(config, name);
  const places = flatPlaces(baseLayout(shape, shape.vocabulary));
  const random = uniformStream(1);
  const [small, ones] = [bf16(() => (2 * random() - 1) / Math.sqrt(shape.width)), bf16(() => 1)];

  async function* chunks(): AsyncGenerator<Uint8Array> {
    yield encodeHeader('BF16', places);
    for (const [tensor, place] of places) {
      const numbers = tensor.endsWith('norm.weight') ? ones : small;
      const end = 2 * (place.offset + place.shape.reduce((a, b) => a * b));
      for (let at = 2 * place.offset; at < end; ) {
        const chunk = numbers.subarray(at % numbers.length).subarray(0, end - at);
        at += chunk.length;
        yield chunk;
      }
    }
  }

  return {
    name,
    text: async (file) => (file === 'config.json' ? config : undefined),
    stream: async (file) => (file === 'model.safetensors' ? { chunks: chunks() } : undefined),
  };
}
