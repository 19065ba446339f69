/** A model of any shape in bf16, made up as it streams, so that it needs neither a disk nor its size in memory. */
import type { ModelSource } from '../core/model-source';
import { uniformStream } from '../core/seed';
import { baseLayout, flatPlaces } from '../model/layout';
import { parseShape } from '../model/shape';
import { bytesOf } from '../tensor/formats';

/** A prime, so that rows differ although the numbers come round again. */
const PERIOD = 524_287;

function bf16(number: () => number): Uint8Array {
  const floats = Float32Array.from({ length: PERIOD }, number);
  return bytesOf(Uint16Array.from(new Uint32Array(floats.buffer), (bits) => bits >>> 16));
}

/** Matrices are uniform within ±1/√width, gains are one, and biases are as small as the matrices' numbers. */
export function randomSource(name: string, config: string): ModelSource {
  const shape = parseShape(config, name);
  const header: Record<string, { dtype: string; shape: number[]; data_offsets: number[] }> = {};
  for (const [tensor, place] of flatPlaces(baseLayout(shape, shape.vocabulary))) {
    const end = place.offset + place.shape.reduce((a, b) => a * b);
    header[tensor] = { dtype: 'BF16', shape: place.shape, data_offsets: [2 * place.offset, 2 * end] };
  }
  const random = uniformStream(1);
  const [small, ones] = [bf16(() => (2 * random() - 1) / Math.sqrt(shape.width)), bf16(() => 1)];

  async function* chunks(): AsyncGenerator<Uint8Array> {
    const text = new TextEncoder().encode(JSON.stringify(header));
    yield bytesOf(BigUint64Array.of(BigInt(text.length)));
    yield text;
    for (const [tensor, { data_offsets }] of Object.entries(header)) {
      const numbers = tensor.endsWith('norm.weight') ? ones : small;
      for (let [at, end] = data_offsets; at < end; ) {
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
