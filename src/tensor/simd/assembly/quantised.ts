// Widens 8-bit and 4-bit weights, whose layout is that of `Quantised` in tensor/kernels.ts. Numbers are found by their
// index in the whole tensor. A code times a step is exact, so every build and backend widens to the same bits.
import { madd } from './vector';

/** Formats from this one on are quantised; the next is `int4`. */
export const INT8: i32 = 3;

function groupOf(base: usize, index: i32, format: i32): usize {
  return base + <usize>(index >> 5) * (format === INT8 ? 36 : 20);
}

/** The address of the codes of the eight numbers among which `index` is. */
function codesOf(group: usize, index: i32, format: i32): usize {
  return group + 4 + (<usize>(index & 24) >> (format === INT8 ? 0 : 1));
}

function valuesOf(codes: v128, headers: v128): v128 {
  return madd(f32x4.convert_i32x4_s(codes), i32x4.shl(headers, 16), v128.and(headers, i32x4.splat(0xffff0000)));
}

/** Four numbers from `index` on, which is a multiple of 4. */
export function loadFourQuantised(base: usize, index: i32, format: i32): v128 {
  const group = groupOf(base, index, format);
  const word = v128.load32_zero(codesOf(group, index, format) + <usize>(format === INT8 ? index & 4 : 0));
  const bytes = i32x4.extend_low_i16x8_u(i16x8.extend_low_i8x16_u(word));
  const codes = format === INT8 ? bytes : v128.and(i32x4.shr_u(bytes, index & 4), i32x4.splat(15));
  return valuesOf(codes, v128.load32_splat(group));
}

function wordsAt(a: usize, b: usize, c: usize, d: usize): v128 {
  return v128.load32_lane(d, v128.load32_lane(c, v128.load32_lane(b, v128.load32_zero(a), 1), 2), 3);
}

/** Stores a vector for each of the words' four bytes. */
function storeBytes(words: v128, mask: v128, headers: v128, to: usize, step: usize): void {
  v128.store(to, valuesOf(v128.and(words, mask), headers));
  v128.store(to + step, valuesOf(v128.and(i32x4.shr_u(words, 8), mask), headers));
  v128.store(to + 2 * step, valuesOf(v128.and(i32x4.shr_u(words, 16), mask), headers));
  v128.store(to + 3 * step, valuesOf(v128.and(i32x4.shr_u(words, 24), mask), headers));
}

/** As the product's `packAlong`. Each lane's codes go into that lane of a vector, so nothing needs transposing. */
export function packQuantisedAlong(
  base: usize,
  first: i32,
  stride: i32,
  lanes: i32,
  depth: i32,
  format: i32,
  target: usize,
  step: usize,
): void {
  const mask = i32x4.splat(format === INT8 ? 255 : 15);
  let to = target;
  for (let index0 = first; index0 < first + depth; index0 += 8, to += 8 * step) {
    // Missing lanes repeat the first; their sums are never stored.
    const index1 = lanes > 1 ? index0 + stride : index0;
    const index2 = lanes > 2 ? index0 + 2 * stride : index0;
    const index3 = lanes > 3 ? index0 + 3 * stride : index0;
    const group0 = groupOf(base, index0, format);
    const group1 = groupOf(base, index1, format);
    const group2 = groupOf(base, index2, format);
    const group3 = groupOf(base, index3, format);
    const codes0 = codesOf(group0, index0, format);
    const codes1 = codesOf(group1, index1, format);
    const codes2 = codesOf(group2, index2, format);
    const codes3 = codesOf(group3, index3, format);
    const headers = wordsAt(group0, group1, group2, group3);
    const words = wordsAt(codes0, codes1, codes2, codes3);
    const later = format === INT8 ? wordsAt(codes0 + 4, codes1 + 4, codes2 + 4, codes3 + 4) : i32x4.shr_u(words, 4);
    storeBytes(words, mask, headers, to, step);
    storeBytes(later, mask, headers, to + 4 * step, step);
  }
}

/** As the product's `packAcross`. All four lanes are there, since lines are multiples of 8. */
export function packQuantisedAcross(
  base: usize,
  first: i32,
  stride: i32,
  depth: i32,
  format: i32,
  target: usize,
  step: usize,
): void {
  for (let k = 0, to = target; k < depth; k++, to += step) {
    v128.store(to, loadFourQuantised(base, first + k * stride, format));
  }
}
