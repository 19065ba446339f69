/** Rounds weights to 8 or 4 bits and reads them back, on the host. `Quantised` in kernels.ts gives the layout. */
import { type Format, GROUP, type Quantised } from './kernels';

/** A group's step and lowest number, and its codes. */
export const GROUP_BYTES: Record<Quantised, number> = { int8: 4 + GROUP, int4: 4 + GROUP / 2 };
const TOP_CODE: Record<Quantised, number> = { int8: 255, int4: 15 };

export function isQuantised(format: Format): format is Quantised {
  return format in GROUP_BYTES;
}

/** The last group is whole even if the numbers end within it. */
export function quantisedBytes(count: number, format: Quantised): number {
  return Math.ceil(count / GROUP) * GROUP_BYTES[format];
}

const float = new Float32Array(1);
const floatBits = new Uint32Array(float.buffer);

/** The bits of the nearest bf16 that is at least as far from zero, or else at most as far. */
function toBf16(value: number, away: boolean): number {
  float[0] = value;
  return (floatBits[0] + (away ? 0xffff : 0)) >>> 16;
}

function fromBf16(bits: number): number {
  floatBits[0] = bits << 16;
  return float[0];
}

/** Which byte of a group's codes holds `int4` code i. It is the high half if `i & 4`. */
const byteOfNibble = (i: number): number => ((i >> 3) << 2) + (i & 3);

/**
 * Each number goes to the nearest of evenly spaced levels that span its group. Gives nothing if one is not finite, since
 * its code would hide that.
 */
export function quantise(values: Float32Array, format: Quantised): Uint8Array | undefined {
  const bytes = new Uint8Array(quantisedBytes(values.length, format));
  const words = new Uint32Array(bytes.buffer);
  const [groupBytes, topCode] = [GROUP_BYTES[format], TOP_CODE[format]];
  for (let first = 0, at = 0; first < values.length; first += GROUP, at += groupBytes) {
    const count = Math.min(GROUP, values.length - first);
    let [least, most, sum] = [values[first], values[first], 0];
    for (let i = first; i < first + count; i++) {
      const value = values[i];
      if (value < least) least = value;
      if (value > most) most = value;
      sum += value;
    }
    // Both are rounded outwards, so that no number falls outside the levels.
    const lowestBits = toBf16(least, least < 0);
    const lowest = fromBf16(lowestBits);
    const stepBits = toBf16((most - lowest) / topCode, true);
    const step = fromBf16(stepBits);
    if (!Number.isFinite(sum + lowest + step)) return undefined;
    words[at / 4] = stepBits | (lowestBits << 16);
    const perStep = step > 0 ? 1 / step : 0;
    for (let i = 0; i < count; i++) {
      const code = Math.min(topCode, ((values[first + i] - lowest) * perStep + 0.5) | 0);
      if (topCode === 255) bytes[at + 4 + i] = code;
      else bytes[at + 4 + byteOfNibble(i)] |= code << (i & 4);
    }
  }
  return bytes;
}

/** The numbers of whole groups. `bytes` starts at a multiple of 4. */
export function dequantise(bytes: Uint8Array, format: Quantised): Float32Array {
  const groupBytes = GROUP_BYTES[format];
  const halves = new Uint16Array(bytes.buffer, bytes.byteOffset, bytes.length / 2);
  const values = new Float32Array((bytes.length / groupBytes) * GROUP);
  for (let first = 0, at = 0; at < bytes.length; first += GROUP, at += groupBytes) {
    const [step, lowest] = [fromBf16(halves[at / 2]), fromBf16(halves[at / 2 + 1])];
    for (let i = 0; i < GROUP; i++) {
      const code = format === 'int8' ? bytes[at + 4 + i] : (bytes[at + 4 + byteOfNibble(i)] >> (i & 4)) & 15;
      values[first + i] = lowest + step * code;
    }
  }
  return values;
}
