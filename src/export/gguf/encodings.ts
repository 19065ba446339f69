/** Numbers as ggml stores them. */
import { GGMLQuantizationType } from '@huggingface/gguf';
import { bytesOf } from '../../tensor/formats';
import type { Precision } from './precision';

export interface TensorInfo {
  name: string;
  /** Rows first, as in transformers. */
  shape: number[];
}

export interface Encoding {
  type: GGMLQuantizationType;
  bytesPerNumber: number;
  /** The largest size of a number that it holds. */
  limit: number;
  encode(values: Float32Array): Uint8Array;
}

const BLOCK = 32;
const LARGEST_HALF = 65504;
const float = new Float32Array(1);
const floatBits = new Uint32Array(float.buffer);

/** The bits of the nearest f16, with ties to even. Node 20 has no Float16Array, and its polyfill is far too slow. */
function toHalf(value: number): number {
  float[0] = value;
  const sign = (floatBits[0] >>> 16) & 0x8000;
  const size = floatBits[0] & 0x7fffffff;
  if (size >= 113 << 23) return sign | ((size - (112 << 23) + 0xfff + ((size >>> 13) & 1)) >>> 13);
  // Beside 0.5 the last bit of an f32 is worth one subnormal f16, so the addition does the rounding.
  float[0] = Math.abs(float[0]) + 0.5;
  return sign | (floatBits[0] & 0xffff);
}

function halves(values: Float32Array): Uint8Array {
  const bits = new Uint16Array(values.length);
  for (let i = 0; i < values.length; i++) bits[i] = toHalf(values[i]);
  return bytesOf(bits);
}

/** Each block is an f16 scale and 32 signed bytes. The arithmetic is f32, so the bytes are those of llama.cpp's own. */
function blocks(values: Float32Array): Uint8Array {
  const bytes = new Uint8Array((values.length / BLOCK) * (2 + BLOCK));
  for (let first = 0, at = 0; first < values.length; first += BLOCK) {
    let largest = 0;
    for (let i = first; i < first + BLOCK; i++) largest = Math.max(largest, Math.abs(values[i]));
    const scale = Math.fround(largest / 127);
    const inverse = scale && Math.fround(1 / scale);
    const half = toHalf(scale);
    bytes[at++] = half;
    bytes[at++] = half >>> 8;
    for (let i = first; i < first + BLOCK; i++) {
      const scaled = Math.fround(values[i] * inverse);
      // Storing cuts off the fraction, so this rounds halves away from zero.
      bytes[at++] = scaled + 0.5 - Number(scaled < 0);
    }
  }
  return bytes;
}

const ENCODINGS = {
  f32: { type: GGMLQuantizationType.F32, bytesPerNumber: 4, limit: Number.MAX_VALUE, encode: bytesOf },
  f16: { type: GGMLQuantizationType.F16, bytesPerNumber: 2, limit: LARGEST_HALF, encode: halves },
  q8_0: { type: GGMLQuantizationType.Q8_0, bytesPerNumber: 1 + 2 / BLOCK, limit: 127 * LARGEST_HALF, encode: blocks },
} satisfies Record<string, Encoding>;

/**
 * llama.cpp wants vectors in f32, and takes Q8_0 only for rows of whole blocks. It rounds the inputs of an f16 matrix to
 * f16 too. Those of the MLP's last layer pass through no norm, and in Granite 4.0 350M they would overflow.
 */
export function encodingOf({ name, shape }: TensorInfo, precision: Precision): Encoding {
  if (shape.length === 1) return ENCODINGS.f32;
  if (precision === 'q8_0' && shape[1] % BLOCK === 0) return ENCODINGS.q8_0;
  return name.endsWith('.ffn_down.weight') ? ENCODINGS.f32 : ENCODINGS.f16;
}
