// The product of a few rows and bf16 weights, which reads each weight once and in the order of memory. With up to four rows,
// weights go to the sums through registers alone. They are transposed there, so that each sum has the bits of the other tiles.
import { at, BF16, madd, opaque } from './vector';
import { highs, lows, packWideStrips } from './wide-pack';
import { WIDE_COLUMNS, wideTile } from './wide-tile';

const STREAM_TILE_ROWS: i32 = 4;

function addTo(c: usize, sums: v128, scale: v128): void {
  v128.store(c, madd(sums, scale, v128.load(c)));
}

/**
 * Adds the product of `rows` rows of `a` and 16 lines of `b` to `c`. `depth` is a multiple of 8. Processors foresee only
 * reads that go straight through memory, which these do not. So it also reads a word of each cache line from `ahead` on,
 * as many as it uses itself, and leaves their sum at `sink` so that no compiler drops the reads.
 */
function streamTile(
  a: usize,
  aPitch: usize,
  b: usize,
  bPitch: usize,
  depth: i32,
  c: usize,
  cPitch: usize,
  rows: i32,
  scale: f32,
  ahead: usize,
  sink: usize,
): void {
  const high = opaque(0xffff0000, depth);
  const factor = f32x4.splat(scale);
  let next = ahead;
  let touched = 0;
  // unrolled
  for (let last = 0; last < 4; last++) {
    if (rows === last + 1) {
      // Eight sums fit the registers: four vectors of columns for up to two rows, or two vectors for more.
      const columns = last < 2 ? 16 : 8;
      for (let j = 0; j < WIDE_COLUMNS; j += columns) {
        const zero = f32x4.splat(0);
        let c0 = zero;
        let c1 = zero;
        let c2 = zero;
        let c3 = zero;
        let c4 = zero;
        let c5 = zero;
        let c6 = zero;
        let c7 = zero;
        let k = 0;
        do {
          const from0 = at(a, k);
          const from1 = from0 + aPitch;
          const from2 = from1 + aPitch;
          const from3 = from2 + aPitch;
          let line = b + <usize>j * bPitch + ((<usize>k) << 1);
          // unrolled
          for (let four = 0; four < 4; four++) {
            if (4 * four < columns) {
              const r0 = v128.load(line);
              const r1 = v128.load(line + bPitch);
              const r2 = v128.load(line + 2 * bPitch);
              const r3 = v128.load(line + 3 * bPitch);
              line += 4 * bPitch;
              touched += load<i32>(next);
              next += 64;
              // unrolled
              for (let half = 0; half < 2; half++) {
                const even = half === 0 ? lows(r0, r2) : highs(r0, r2);
                const odd = half === 0 ? lows(r1, r3) : highs(r1, r3);
                // unrolled
                for (let step = 0; step < 4; step++) {
                  const pairs = step < 2 ? lows(even, odd) : highs(even, odd);
                  const w = step % 2 === 0 ? i32x4.shl(pairs, 16) : v128.and(pairs, high);
                  const x = v128.load32_splat(from0, half * 16 + step * 4);
                  if (four === 0) c0 = madd(x, w, c0);
                  if (four === 1) c1 = madd(x, w, c1);
                  if (four === 2) c4 = madd(x, w, c4);
                  if (four === 3) c5 = madd(x, w, c5);
                  if (last >= 1) {
                    const y = v128.load32_splat(from1, half * 16 + step * 4);
                    if (four === 0) c2 = madd(y, w, c2);
                    if (four === 1) c3 = madd(y, w, c3);
                    if (four === 2) c6 = madd(y, w, c6);
                    if (four === 3) c7 = madd(y, w, c7);
                  }
                  if (last >= 2 && four === 0) c4 = madd(v128.load32_splat(from2, half * 16 + step * 4), w, c4);
                  if (last >= 2 && four === 1) c5 = madd(v128.load32_splat(from2, half * 16 + step * 4), w, c5);
                  if (last >= 3 && four === 0) c6 = madd(v128.load32_splat(from3, half * 16 + step * 4), w, c6);
                  if (last >= 3 && four === 1) c7 = madd(v128.load32_splat(from3, half * 16 + step * 4), w, c7);
                  // Never taken; see the exits of `strip` in matmul.ts.
                  if (last >= 1 && step % 2 === 1 && k === -1 - 8 * four - 4 * half - step) break;
                }
                if (k === -33 - 2 * four - half) break;
              }
              if (k === -41 - four) break;
            }
          }
          k += 8;
        } while (k < depth);
        const to = at(c, j);
        const later = last < 2 ? to + 32 : to + 2 * cPitch;
        addTo(to, c0, factor);
        addTo(to + 16, c1, factor);
        if (last >= 1) addTo(to + cPitch, c2, factor);
        if (last >= 1) addTo(to + cPitch + 16, c3, factor);
        addTo(later, c4, factor);
        addTo(later + 16, c5, factor);
        if (last % 2 === 1) addTo(later + cPitch, c6, factor);
        if (last % 2 === 1) addTo(later + cPitch + 16, c7, factor);
      }
    }
  }
  store<i32>(sink, touched);
}

/** For more rows than a stream tile has: packs the strip, and reads a share of what lies `ahead` before each tile. */
function packedTiles(
  scratch: usize,
  a: usize,
  aPitch: usize,
  b: usize,
  bStride: i32,
  depth: i32,
  c: usize,
  cPitch: usize,
  rows: i32,
  tileRows: i32,
  scale: f32,
  ahead: usize,
): void {
  packWideStrips(b, bStride, true, BF16, 0, 1, 0, depth, scratch);
  let lines = (depth * WIDE_COLUMNS) / 32;
  let next = ahead;
  let touched = 0;
  let row = 0;
  for (let tiles = (rows + tileRows - 1) / tileRows; tiles > 0; tiles--) {
    for (let share = lines / tiles; share > 0; share--, lines--, next += 64) touched += load<i32>(next);
    const height = (rows - row) / tiles;
    wideTile(a + <usize>row * aPitch, aPitch, scratch, depth, c + <usize>row * cPitch, cPitch, height, scale);
    row += height;
  }
  store<i32>(scratch, touched);
}

/** `c += scale · a · b` over the whole strips from `left` to `right`, of the `n` lines of `b`. Sums end at each `stretch` of k. */
export function addStreamedProduct(
  scratch: usize,
  a: usize,
  aStride: i32,
  b: usize,
  bStride: i32,
  c: usize,
  cStride: i32,
  rows: i32,
  left: i32,
  right: i32,
  n: i32,
  k: i32,
  stretch: i32,
  scale: f32,
  tileRows: i32,
): void {
  const aPitch = at(0, aStride);
  const bPitch = (<usize>bStride) << 1;
  const cPitch = at(0, cStride);
  for (let j = left; j < right; j += WIDE_COLUMNS) {
    const nextStrip = b + <usize>min(j + WIDE_COLUMNS, n - WIDE_COLUMNS) * bPitch;
    for (let from = 0; from < k; from += stretch) {
      const depth = min(stretch, k - from);
      const lines = b + <usize>j * bPitch + <usize>(2 * from);
      const ahead = nextStrip + <usize>(2 * from * WIDE_COLUMNS);
      if (rows <= STREAM_TILE_ROWS)
        streamTile(at(a, from), aPitch, lines, bPitch, depth, at(c, j), cPitch, rows, scale, ahead, scratch);
      else
        packedTiles(
          scratch,
          at(a, from),
          aPitch,
          lines,
          bStride,
          depth,
          at(c, j),
          cPitch,
          rows,
          tileRows,
          scale,
          ahead,
        );
    }
  }
}
