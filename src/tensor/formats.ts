/** The number formats of weights, on the host. */
import type { Format } from './kernels';

export const BYTES: Record<Format, number> = { f32: 4, bf16: 2, f16: 2 };

function fromHalf(bits: number): number {
  const exponent = (bits >> 10) & 31;
  const fraction = bits & 1023;
  const special = fraction ? Number.NaN : Number.POSITIVE_INFINITY;
  const magnitude =
    exponent === 0 ? fraction * 2 ** -24 : exponent === 31 ? special : (1024 + fraction) * 2 ** (exponent - 25);
  return bits & 0x8000 ? -magnitude : magnitude;
}

/** `bytes` starts at a multiple of 4. */
export function widen(bytes: Uint8Array, format: Format): Float32Array {
  if (format === 'f32') return new Float32Array(bytes.buffer, bytes.byteOffset, bytes.length / 4);
  const halves = new Uint16Array(bytes.buffer, bytes.byteOffset, bytes.length / 2);
  const floats = new Float32Array(halves.length);
  const words = new Uint32Array(floats.buffer);
  for (let i = 0; i < halves.length; i++) {
    if (format === 'bf16') words[i] = halves[i] << 16;
    else floats[i] = fromHalf(halves[i]);
  }
  return floats;
}

export function bytesOf(values: ArrayBufferView): Uint8Array {
  return new Uint8Array(values.buffer, values.byteOffset, values.byteLength);
}
