// The product's inner loop for strips of 16 columns. V8's revectorizer turns each pair of neighbouring vectors into one
// of 256 bits. It starts from adjacent stores, and gives up on a pair that has a store or a branch between its halves.
import { at, madd, opaque } from './vector';

export const WIDE_COLUMNS: i32 = 16;
/** The bytes that a packed strip takes for each k. */
export const WIDE_STEP: usize = 64;

/** The higher half of a pair is stored first, or V8 stores the lower one twice. */
export function storeWideRow(c: usize, v0: v128, v1: v128, v2: v128, v3: v128): void {
  v128.store(c, v1, 16);
  v128.store(c, v0);
  v128.store(c, v3, 48);
  v128.store(c, v2, 32);
}

export function addWideRow(c: usize, s0: v128, s1: v128, s2: v128, s3: v128, scale: v128): void {
  const v0 = madd(s0, scale, v128.load(c));
  const v1 = madd(s1, scale, v128.load(c, 16));
  const v2 = madd(s2, scale, v128.load(c, 32));
  const v3 = madd(s3, scale, v128.load(c, 48));
  storeWideRow(c, v0, v1, v2, v3);
}

/** Adds the product of 1 to 6 rows of `a`, `aPitch` bytes apart, and one packed strip to as many rows of `c`. */
export function wideTile(
  a: usize,
  aPitch: usize,
  packed: usize,
  depth: i32,
  c: usize,
  pitch: usize,
  rows: i32,
  scale: f32,
): void {
  // unrolled
  for (let last = 0; last < 6; last++) {
    if (rows === last + 1) {
      const zero = opaque(0, depth);
      let c00 = zero;
      let c01 = zero;
      let c02 = zero;
      let c03 = zero;
      let c10 = zero;
      let c11 = zero;
      let c12 = zero;
      let c13 = zero;
      let c20 = zero;
      let c21 = zero;
      let c22 = zero;
      let c23 = zero;
      let c30 = zero;
      let c31 = zero;
      let c32 = zero;
      let c33 = zero;
      let c40 = zero;
      let c41 = zero;
      let c42 = zero;
      let c43 = zero;
      let c50 = zero;
      let c51 = zero;
      let c52 = zero;
      let c53 = zero;
      let b = packed;
      let k = 0;
      do {
        const from0 = at(a, k);
        const from1 = from0 + aPitch;
        const from2 = from1 + aPitch;
        const from3 = from2 + aPitch;
        const from4 = from3 + aPitch;
        const from5 = from4 + aPitch;
        const left = depth - k;
        // unrolled
        for (let step = 0; step < 8; step++) {
          const b0 = v128.load(b, step * 64);
          const b1 = v128.load(b, step * 64 + 16);
          const b2 = v128.load(b, step * 64 + 32);
          const b3 = v128.load(b, step * 64 + 48);
          let x = v128.load32_splat(from0, step * 4);
          c00 = madd(x, b0, c00);
          c01 = madd(x, b1, c01);
          c02 = madd(x, b2, c02);
          c03 = madd(x, b3, c03);
          if (last >= 1) {
            x = v128.load32_splat(from1, step * 4);
            c10 = madd(x, b0, c10);
            c11 = madd(x, b1, c11);
            c12 = madd(x, b2, c12);
            c13 = madd(x, b3, c13);
          }
          if (last >= 2) {
            x = v128.load32_splat(from2, step * 4);
            c20 = madd(x, b0, c20);
            c21 = madd(x, b1, c21);
            c22 = madd(x, b2, c22);
            c23 = madd(x, b3, c23);
          }
          if (last >= 3) {
            x = v128.load32_splat(from3, step * 4);
            c30 = madd(x, b0, c30);
            c31 = madd(x, b1, c31);
            c32 = madd(x, b2, c32);
            c33 = madd(x, b3, c33);
          }
          if (last >= 4) {
            x = v128.load32_splat(from4, step * 4);
            c40 = madd(x, b0, c40);
            c41 = madd(x, b1, c41);
            c42 = madd(x, b2, c42);
            c43 = madd(x, b3, c43);
          }
          if (last >= 5) {
            x = v128.load32_splat(from5, step * 4);
            c50 = madd(x, b0, c50);
            c51 = madd(x, b1, c51);
            c52 = madd(x, b2, c52);
            c53 = madd(x, b3, c53);
          }
          if (step < 7 && left === step + 1) break;
        }
        b += 8 * WIDE_STEP;
        k += 8;
      } while (k < depth);
      const factor = f32x4.splat(scale);
      addWideRow(c, c00, c01, c02, c03, factor);
      if (last >= 1) addWideRow(c + pitch, c10, c11, c12, c13, factor);
      if (last >= 2) addWideRow(c + 2 * pitch, c20, c21, c22, c23, factor);
      if (last >= 3) addWideRow(c + 3 * pitch, c30, c31, c32, c33, factor);
      if (last >= 4) addWideRow(c + 4 * pitch, c40, c41, c42, c43, factor);
      if (last >= 5) addWideRow(c + 5 * pitch, c50, c51, c52, c53, factor);
    }
  }
}

/** Covers `rows` rows with tiles of at most `tileRows`, all about as high, since a low tile waits for its own sums. */
export function wideStrip(
  a: usize,
  aPitch: usize,
  packed: usize,
  depth: i32,
  c: usize,
  pitch: usize,
  rows: i32,
  tileRows: i32,
  scale: f32,
): void {
  let row = 0;
  for (let tiles = (rows + tileRows - 1) / tileRows; tiles > 0; tiles--) {
    const height = rows - row > (tileRows - 1) * tiles ? tileRows : (rows - row) / tiles;
    wideTile(a + <usize>row * aPitch, aPitch, packed, depth, c + <usize>row * pitch, pitch, height, scale);
    row += height;
  }
}
