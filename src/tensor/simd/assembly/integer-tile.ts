// The inner loops of the integer product, on operands as round.ts leaves them. A tile is up to 4 rows by 16 columns. Its
// sums over one block are exact, so every way of forming them gives the same bits.
import { BLOCK, RECORD, STRIP_BLOCK } from './round';
import { at, clear, madd, opaque, storeSome } from './vector';
import { addWideRow, WIDE_COLUMNS, WIDE_STEP } from './wide-tile';

/** Adds, for each of four columns, the products of four activations and four weights. Narrow sums may wrap on the way. */
function addFour(activations: v128, weights: v128, sums: v128, narrow: bool): v128 {
  if (ASC_FEATURE_RELAXED_SIMD) {
    if (narrow) return i16x8.add(sums, i16x8.relaxed_dot_i8x16_i7x16_s(activations, weights));
    return i32x4.relaxed_dot_i8x16_i7x16_add_s(activations, weights, sums);
  }
  const even = i32x4.dot_i16x8_s(i16x8.shr_s(i16x8.shl(activations, 8), 8), i16x8.shr_u(i16x8.shl(weights, 8), 8));
  return i32x4.add(sums, i32x4.add(even, i32x4.dot_i16x8_s(i16x8.shr_s(activations, 8), i16x8.shr_u(weights, 8))));
}

/** With weights out of range, the result shows whether the processor forms a sum of 32 bits in one instruction. */
export function probeSums(activations: i32, weights: i32): i32 {
  return i32x4.extract_lane(addFour(i8x16.splat(<i8>activations), i8x16.splat(<i8>weights), i32x4.splat(0), false), 0);
}

function asFloats(sums: v128, ones: v128, narrow: bool): v128 {
  return f32x4.convert_i32x4_s(narrow ? i32x4.dot_i16x8_s(sums, ones) : sums);
}

/** Adds one block's product to `rows` rows of `totals`, in tiles of `height` rows. That divides `rows`. */
function addBlock(records: usize, b: usize, totals: usize, rows: i32, height: i32, narrowSums: bool): void {
  // unrolled
  for (let narrow = 0; narrow < 2; narrow++) {
    // unrolled
    for (let last = 0; last < 4; last++) {
      if (height === last + 1 && narrowSums === (narrow === 1)) {
        let a = records;
        let to = totals;
        let left = rows;
        do {
          let c00 = v128.load32_splat(a, 68);
          let c01 = c00;
          let c02 = c00;
          let c03 = c00;
          let c10 = v128.load32_splat(a, 140);
          let c11 = c10;
          let c12 = c10;
          let c13 = c10;
          let c20 = v128.load32_splat(a, 212);
          let c21 = c20;
          let c22 = c20;
          let c23 = c20;
          let c30 = v128.load32_splat(a, 284);
          let c31 = c30;
          let c32 = c30;
          let c33 = c30;
          // unrolled
          for (let step = 0; step < 16; step++) {
            const b0 = v128.load(b, step * 64);
            const b1 = v128.load(b, step * 64 + 16);
            const b2 = v128.load(b, step * 64 + 32);
            const b3 = v128.load(b, step * 64 + 48);
            let x = v128.load32_splat(a, step * 4);
            c00 = addFour(x, b0, c00, narrow === 1);
            c01 = addFour(x, b1, c01, narrow === 1);
            c02 = addFour(x, b2, c02, narrow === 1);
            c03 = addFour(x, b3, c03, narrow === 1);
            if (last >= 1) {
              x = v128.load32_splat(a, step * 4 + 72);
              c10 = addFour(x, b0, c10, narrow === 1);
              c11 = addFour(x, b1, c11, narrow === 1);
              c12 = addFour(x, b2, c12, narrow === 1);
              c13 = addFour(x, b3, c13, narrow === 1);
            }
            if (last >= 2) {
              x = v128.load32_splat(a, step * 4 + 144);
              c20 = addFour(x, b0, c20, narrow === 1);
              c21 = addFour(x, b1, c21, narrow === 1);
              c22 = addFour(x, b2, c22, narrow === 1);
              c23 = addFour(x, b3, c23, narrow === 1);
            }
            if (last >= 3) {
              x = v128.load32_splat(a, step * 4 + 216);
              c30 = addFour(x, b0, c30, narrow === 1);
              c31 = addFour(x, b1, c31, narrow === 1);
              c32 = addFour(x, b2, c32, narrow === 1);
              c33 = addFour(x, b3, c33, narrow === 1);
            }
            // Never taken; see the exits of `strip` in matmul.ts.
            if (step < 15 && left === -step) break;
          }
          const ones = opaque(0x10001, left);
          // unrolled
          for (let row = 0; row < 4; row++) {
            if (row <= last) {
              const step = v128.load32_splat(a, row * 72 + 64);
              const s0 = asFloats(row === 0 ? c00 : row === 1 ? c10 : row === 2 ? c20 : c30, ones, narrow === 1);
              const s1 = asFloats(row === 0 ? c01 : row === 1 ? c11 : row === 2 ? c21 : c31, ones, narrow === 1);
              const s2 = asFloats(row === 0 ? c02 : row === 1 ? c12 : row === 2 ? c22 : c32, ones, narrow === 1);
              const s3 = asFloats(row === 0 ? c03 : row === 1 ? c13 : row === 2 ? c23 : c33, ones, narrow === 1);
              addWideRow(
                to + <usize>row * WIDE_STEP,
                f32x4.mul(s0, v128.load(b, 1024)),
                f32x4.mul(s1, v128.load(b, 1040)),
                f32x4.mul(s2, v128.load(b, 1056)),
                f32x4.mul(s3, v128.load(b, 1072)),
                step,
              );
            }
          }
          a += <usize>(last + 1) * RECORD;
          to += <usize>(last + 1) * WIDE_STEP;
          left -= last + 1;
        } while (left > 0);
      }
    }
  }
}

/**
 * `c += scale · a · b` over `rows` rows and the columns from `left` to `right`. `a` is at the first of these rows' records,
 * of `allRows` a block. The weights are read once, in the order of memory.
 */
export function addIntegerProduct(
  totals: usize,
  a: usize,
  allRows: i32,
  b: usize,
  c: usize,
  cStride: i32,
  rows: i32,
  left: i32,
  right: i32,
  k: i32,
  scale: f32,
  height: i32,
  narrowSums: bool,
): void {
  const blocks = (k + BLOCK - 1) / BLOCK;
  const rest = rows % height;
  const whole = rows - rest;
  const factor = f32x4.splat(scale);
  let weights = b + <usize>((left / WIDE_COLUMNS) * blocks) * STRIP_BLOCK;
  for (let j = left; j < right; j += WIDE_COLUMNS) {
    clear(totals, rows * WIDE_COLUMNS);
    for (let block = 0, records = a; block < blocks; block++, records += <usize>allRows * RECORD) {
      if (whole > 0) addBlock(records, weights, totals, whole, height, narrowSums);
      if (rest > 0)
        addBlock(records + <usize>whole * RECORD, weights, totals + <usize>whole * WIDE_STEP, rest, rest, narrowSums);
      weights += STRIP_BLOCK;
    }
    for (let row = 0; row < rows; row++) {
      const from = totals + <usize>row * WIDE_STEP;
      const to = at(c, row * cStride + j);
      if (right - j >= WIDE_COLUMNS) {
        addWideRow(to, v128.load(from), v128.load(from, 16), v128.load(from, 32), v128.load(from, 48), factor);
      } else {
        for (let i = 0; i < right - j; i += 4)
          storeSome(at(to, i), madd(v128.load(at(from, i)), factor, v128.load(at(to, i))), right - j - i);
      }
    }
  }
}
