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

/** Two NaNs, which no group starts with. */
const NOT_FINITE = -1;

const float = new Float32Array(1);
const floatBits = new Int32Array(float.buffer);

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

/** The word that starts a group. Both halves are rounded outwards, so that no number falls outside the levels. */
function levelsOf(values: Float32Array, first: number, end: number, topCode: number): number {
  let least = values[first];
  let most = least;
  let sum = 0; // Comparisons would pass over a NaN.
  for (let i = first; i < end; i++) {
    const value = values[i];
    if (value < least) least = value;
    if (value > most) most = value;
    sum += value;
  }
  const lowestBits = toBf16(least, least < 0);
  const step = (most - fromBf16(lowestBits)) / topCode;
  return Number.isFinite(step + sum) ? toBf16(step, true) | (lowestBits << 16) : NOT_FINITE;
}

/** The codes of four numbers, a byte each. */
function fourCodes(values: Float32Array, first: number, lowest: number, perStep: number): number {
  return (
    ((values[first] - lowest) * perStep + 0.5) |
    (((values[first + 1] - lowest) * perStep + 0.5) << 8) |
    (((values[first + 2] - lowest) * perStep + 0.5) << 16) |
    (((values[first + 3] - lowest) * perStep + 0.5) << 24)
  );
}

/**
 * Each of a multiple of 8 numbers goes to the nearest of evenly spaced levels that span its group. Gives nothing if one
 * is not finite, since its code would hide that. Billions pass through here, so the loops make no objects.
 */
export function quantise(values: Float32Array, format: Quantised): Uint8Array | undefined {
  const words = new Int32Array(quantisedBytes(values.length, format) / 4);
  const [group, topCode] = [GROUP, TOP_CODE[format]];
  let at = 0;
  for (let first = 0; first < values.length; first += group) {
    const end = Math.min(first + group, values.length);
    const levels = levelsOf(values, first, end, topCode);
    if (levels === NOT_FINITE) return undefined;
    words[at++] = levels;
    const step = fromBf16(levels & 0xffff);
    const perStep = step > 0 ? 1 / step : 0;
    const lowest = fromBf16(levels >>> 16);
    for (let i = first; i < end; i += 8) {
      const early = fourCodes(values, i, lowest, perStep);
      const late = fourCodes(values, i + 4, lowest, perStep);
      words[at++] = topCode === 255 ? early : early | (late << 4);
      if (topCode === 255) words[at++] = late;
    }
  }
  return new Uint8Array(words.buffer);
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
