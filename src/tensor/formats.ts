/** The number formats of weights, on the host. */
import { type Format, GROUP } from './kernels';
import { dequantise, GROUP_BYTES, isQuantised } from './quantise';

/** For each number. */
export const BYTES: Record<Format, number> = {
  f32: 4,
  bf16: 2,
  f16: 2,
  int8: GROUP_BYTES.int8 / GROUP,
  int4: GROUP_BYTES.int4 / GROUP,
  // A byte, and a float for every 64.
  rounded: 1 + 4 / 64,
};

function fromHalf(bits: number): number {
  const exponent = (bits >> 10) & 31;
  const fraction = bits & 1023;
  const special = fraction ? Number.NaN : Number.POSITIVE_INFINITY;
  const magnitude =
    exponent === 0 ? fraction * 2 ** -24 : exponent === 31 ? special : (1024 + fraction) * 2 ** (exponent - 25);
  return bits & 0x8000 ? -magnitude : magnitude;
}

/** Every f16 by its bits, once it is needed: a large model has too many weights to work each one out. */
let halfValues: Float32Array | undefined;

/** `bytes` starts at a multiple of 4. Quantised numbers come in whole groups. */
export function widen(bytes: Uint8Array, format: Format): Float32Array {
  if (isQuantised(format)) return dequantise(bytes, format);
  if (format === 'f32') return new Float32Array(bytes.buffer, bytes.byteOffset, bytes.length / 4);
  const halves = new Uint16Array(bytes.buffer, bytes.byteOffset, bytes.length / 2);
  const floats = new Float32Array(halves.length);
  if (format === 'bf16') {
    const words = new Uint32Array(floats.buffer);
    for (let i = 0; i < halves.length; i++) words[i] = halves[i] << 16;
  } else {
    halfValues ??= Float32Array.from({ length: 2 ** 16 }, (_, bits) => fromHalf(bits));
    for (let i = 0; i < halves.length; i++) floats[i] = halfValues[halves[i]];
  }
  return floats;
}

/** The top half of each float, which is a bf16 rounded towards zero. */
export function truncatedToBf16(values: ArrayLike<number>): Uint16Array {
  return Uint16Array.from(new Uint32Array(Float32Array.from(values).buffer), (bits) => bits >>> 16);
}

export function bytesOf(values: ArrayBufferView): Uint8Array {
  return new Uint8Array(values.buffer, values.byteOffset, values.byteLength);
}
