// Small products in which the rows of one matrix are picked by a list of row numbers, so that nothing is packed.
// A list of 0 stands for 0, 1, 2 and so on. Pitches are in bytes. A tile is 4 rows by 2 vectors.
import { at, clear, madd, rowAt } from './vector';
import { addWideRowsTimes, addWideWeightedRows } from './wide-listed';

function put(to: usize, left: v128, right: v128, add: bool): void {
  v128.store(to, add ? f32x4.add(left, v128.load(to)) : left);
  v128.store(to, add ? f32x4.add(right, v128.load(to, 16)) : right, 16);
}

/** `c[i] = a[i] · b`, or `+=`, for `count` listed rows, a multiple of 4. `b` is `depth × columns`, both multiples of 8. */
export function rowsTimes(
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
  add: bool,
  wide: bool,
): void {
  if (wide && columns % 16 === 0) {
    for (let i = 0; !add && i < count; i++) clear(rowAt(c, cPitch, cList, i), columns);
    addWideRowsTimes(a, aPitch, aList, b, c, cPitch, cList, count, depth, columns);
    return;
  }
  const bPitch = at(0, columns);
  const bytes = at(0, depth);
  for (let i = 0; i < count; i += 4) {
    const a0 = rowAt(a, aPitch, aList, i);
    const a1 = rowAt(a, aPitch, aList, i + 1);
    const a2 = rowAt(a, aPitch, aList, i + 2);
    const a3 = rowAt(a, aPitch, aList, i + 3);
    for (let j: usize = 0; j < bPitch; j += 32) {
      let s00 = f32x4.splat(0);
      let s01 = s00;
      let s10 = s00;
      let s11 = s00;
      let s20 = s00;
      let s21 = s00;
      let s30 = s00;
      let s31 = s00;
      let from = b + j;
      let k: usize = 0;
      do {
        const rest = bytes - k;
        // unrolled
        for (let step = 0; step < 8; step++) {
          const left = v128.load(from);
          const right = v128.load(from, 16);
          let x = v128.load32_splat(a0 + k, step * 4);
          s00 = madd(x, left, s00);
          s01 = madd(x, right, s01);
          x = v128.load32_splat(a1 + k, step * 4);
          s10 = madd(x, left, s10);
          s11 = madd(x, right, s11);
          x = v128.load32_splat(a2 + k, step * 4);
          s20 = madd(x, left, s20);
          s21 = madd(x, right, s21);
          x = v128.load32_splat(a3 + k, step * 4);
          s30 = madd(x, left, s30);
          s31 = madd(x, right, s31);
          from += bPitch;
          // Never taken; see the exits of `strip` in matmul.ts.
          if (step < 7 && rest === step * 4 + 4) break;
        }
        k += 32;
      } while (k < bytes);
      put(rowAt(c, cPitch, cList, i) + j, s00, s01, add);
      put(rowAt(c, cPitch, cList, i + 1) + j, s10, s11, add);
      put(rowAt(c, cPitch, cList, i + 2) + j, s20, s21, add);
      put(rowAt(c, cPitch, cList, i + 3) + j, s30, s31, add);
    }
  }
}

/**
 * `c += weightsᵀ · b` over `count` listed rows of `b`. `weights` is `count × rows`, and `c` is `rows × columns`. Each sum
 * goes on from `c`, so it does not depend on where the list was cut.
 */
export function addWeightedRows(
  weights: usize,
  b: usize,
  bPitch: usize,
  list: usize,
  c: usize,
  count: i32,
  rows: i32,
  columns: i32,
  wide: bool,
): void {
  if (wide && columns % 16 === 0) {
    addWideWeightedRows(weights, b, bPitch, list, c, count, rows, columns);
    return;
  }
  const weightPitch = at(0, rows);
  const cPitch = at(0, columns);
  const end = at(list, count);
  for (let j: usize = 0; j < cPitch; j += 32) {
    const strip = b + j;
    for (let i = 0; i < rows; i += 4) {
      const to = c + <usize>i * cPitch + j;
      let s00 = v128.load(to);
      let s01 = v128.load(to, 16);
      let s10 = v128.load(to + cPitch);
      let s11 = v128.load(to + cPitch, 16);
      let s20 = v128.load(to + 2 * cPitch);
      let s21 = v128.load(to + 2 * cPitch, 16);
      let s30 = v128.load(to + 3 * cPitch);
      let s31 = v128.load(to + 3 * cPitch, 16);
      let weight = at(weights, i);
      let entry = list;
      do {
        const rest = end - entry;
        // unrolled
        for (let step = 0; step < 8; step++) {
          const from = strip + bPitch * load<usize>(entry, step * 4);
          const left = v128.load(from);
          const right = v128.load(from, 16);
          let x = v128.load32_splat(weight);
          s00 = madd(x, left, s00);
          s01 = madd(x, right, s01);
          x = v128.load32_splat(weight, 4);
          s10 = madd(x, left, s10);
          s11 = madd(x, right, s11);
          x = v128.load32_splat(weight, 8);
          s20 = madd(x, left, s20);
          s21 = madd(x, right, s21);
          x = v128.load32_splat(weight, 12);
          s30 = madd(x, left, s30);
          s31 = madd(x, right, s31);
          weight += weightPitch;
          if (step < 7 && rest === step * 4 + 4) break;
        }
        entry += 32;
      } while (entry < end);
      put(to, s00, s01, false);
      put(to + cPitch, s10, s11, false);
      put(to + 2 * cPitch, s20, s21, false);
      put(to + 3 * cPitch, s30, s31, false);
    }
  }
}
