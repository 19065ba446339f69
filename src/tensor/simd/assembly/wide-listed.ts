// The products of listed.ts in tiles of 4 rows by 16 columns, for the revectorizer. They add in the same order.
import { at, madd, opaque, rowAt } from './vector';
import { addWideRow, storeWideRow } from './wide-tile';

/** As `rowsTimes`, but it always adds to `c`, and `columns` is a multiple of 16. */
export function addWideRowsTimes(
  a: usize,
  aPitch: usize,
  aList: usize,
  b: usize,
  c: usize,
  cPitch: usize,
  cList: usize,
  count: i32,
  depth: i32,
  columns: i32,
): void {
  const bPitch = at(0, columns);
  const bytes = at(0, depth);
  const zero = opaque(0, count);
  const one = opaque(0x3f800000, count);
  for (let i = 0; i < count; i += 4) {
    const a0 = rowAt(a, aPitch, aList, i);
    const a1 = rowAt(a, aPitch, aList, i + 1);
    const a2 = rowAt(a, aPitch, aList, i + 2);
    const a3 = rowAt(a, aPitch, aList, i + 3);
    const c0 = rowAt(c, cPitch, cList, i);
    const c1 = rowAt(c, cPitch, cList, i + 1);
    const c2 = rowAt(c, cPitch, cList, i + 2);
    const c3 = rowAt(c, cPitch, cList, i + 3);
    for (let j: usize = 0; j < bPitch; j += 64) {
      let s00 = zero;
      let s01 = zero;
      let s02 = zero;
      let s03 = zero;
      let s10 = zero;
      let s11 = zero;
      let s12 = zero;
      let s13 = zero;
      let s20 = zero;
      let s21 = zero;
      let s22 = zero;
      let s23 = zero;
      let s30 = zero;
      let s31 = zero;
      let s32 = zero;
      let s33 = zero;
      let from = b + j;
      let k: usize = 0;
      do {
        const rest = bytes - k;
        // unrolled
        for (let step = 0; step < 8; step++) {
          const b0 = v128.load(from);
          const b1 = v128.load(from, 16);
          const b2 = v128.load(from, 32);
          const b3 = v128.load(from, 48);
          let x = v128.load32_splat(a0 + k, step * 4);
          s00 = madd(x, b0, s00);
          s01 = madd(x, b1, s01);
          s02 = madd(x, b2, s02);
          s03 = madd(x, b3, s03);
          x = v128.load32_splat(a1 + k, step * 4);
          s10 = madd(x, b0, s10);
          s11 = madd(x, b1, s11);
          s12 = madd(x, b2, s12);
          s13 = madd(x, b3, s13);
          x = v128.load32_splat(a2 + k, step * 4);
          s20 = madd(x, b0, s20);
          s21 = madd(x, b1, s21);
          s22 = madd(x, b2, s22);
          s23 = madd(x, b3, s23);
          x = v128.load32_splat(a3 + k, step * 4);
          s30 = madd(x, b0, s30);
          s31 = madd(x, b1, s31);
          s32 = madd(x, b2, s32);
          s33 = madd(x, b3, s33);
          from += bPitch;
          // Never taken; see the exits of `strip` in matmul.ts.
          if (step < 7 && rest === step * 4 + 4) break;
        }
        k += 32;
      } while (k < bytes);
      addWideRow(c0 + j, s00, s01, s02, s03, one);
      addWideRow(c1 + j, s10, s11, s12, s13, one);
      addWideRow(c2 + j, s20, s21, s22, s23, one);
      addWideRow(c3 + j, s30, s31, s32, s33, one);
    }
  }
}

/** As `addWeightedRows`, where `columns` is a multiple of 16. */
export function addWideWeightedRows(
  weights: usize,
  b: usize,
  bPitch: usize,
  list: usize,
  c: usize,
  count: i32,
  rows: i32,
  columns: i32,
): void {
  const weightPitch = at(0, rows);
  const cPitch = at(0, columns);
  const end = at(list, count);
  for (let j: usize = 0; j < cPitch; j += 64) {
    const strip = b + j;
    for (let i = 0; i < rows; i += 4) {
      const to = c + <usize>i * cPitch + j;
      let s00 = v128.load(to);
      let s01 = v128.load(to, 16);
      let s02 = v128.load(to, 32);
      let s03 = v128.load(to, 48);
      let s10 = v128.load(to + cPitch);
      let s11 = v128.load(to + cPitch, 16);
      let s12 = v128.load(to + cPitch, 32);
      let s13 = v128.load(to + cPitch, 48);
      let s20 = v128.load(to + 2 * cPitch);
      let s21 = v128.load(to + 2 * cPitch, 16);
      let s22 = v128.load(to + 2 * cPitch, 32);
      let s23 = v128.load(to + 2 * cPitch, 48);
      let s30 = v128.load(to + 3 * cPitch);
      let s31 = v128.load(to + 3 * cPitch, 16);
      let s32 = v128.load(to + 3 * cPitch, 32);
      let s33 = v128.load(to + 3 * cPitch, 48);
      let weight = at(weights, i);
      let entry = list;
      do {
        const rest = end - entry;
        // unrolled
        for (let step = 0; step < 8; step++) {
          const from = strip + bPitch * load<usize>(entry, step * 4);
          const b0 = v128.load(from);
          const b1 = v128.load(from, 16);
          const b2 = v128.load(from, 32);
          const b3 = v128.load(from, 48);
          let x = v128.load32_splat(weight);
          s00 = madd(x, b0, s00);
          s01 = madd(x, b1, s01);
          s02 = madd(x, b2, s02);
          s03 = madd(x, b3, s03);
          x = v128.load32_splat(weight, 4);
          s10 = madd(x, b0, s10);
          s11 = madd(x, b1, s11);
          s12 = madd(x, b2, s12);
          s13 = madd(x, b3, s13);
          x = v128.load32_splat(weight, 8);
          s20 = madd(x, b0, s20);
          s21 = madd(x, b1, s21);
          s22 = madd(x, b2, s22);
          s23 = madd(x, b3, s23);
          x = v128.load32_splat(weight, 12);
          s30 = madd(x, b0, s30);
          s31 = madd(x, b1, s31);
          s32 = madd(x, b2, s32);
          s33 = madd(x, b3, s33);
          weight += weightPitch;
          if (step < 7 && rest === step * 4 + 4) break;
        }
        entry += 32;
      } while (entry < end);
      storeWideRow(to, s00, s01, s02, s03);
      storeWideRow(to + cPitch, s10, s11, s12, s13);
      storeWideRow(to + 2 * cPitch, s20, s21, s22, s23);
      storeWideRow(to + 3 * cPitch, s30, s31, s32, s33);
    }
  }
}
