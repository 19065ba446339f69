// The matrix product. A task is one block of `c`. The inner loops serve every layout and format, since `b` is packed, and
// a transposed `a` is copied into rows. Both kinds of tile add in the same order, and so give the same bits.
import { addIntegerProduct } from './integer-tile';
import { B_STEP, packAlong, packStrip, TILE_COLUMNS } from './pack';
import { RECORD } from './round';
import { addStreamedProduct } from './stream-tile';
import { at, BF16, F32, madd, storeSome } from './vector';
import { packWideStrips } from './wide-pack';
import { WIDE_COLUMNS, WIDE_STEP, wideStrip } from './wide-tile';

// A tile is 5 rows by 2 vectors. Ten sums keep two multiply-add units busy at a latency of five cycles, and with two vectors
// of `b`, two of `a` and one unfused product they are the 15 registers that V8 has on x64.
const TILE_ROWS: i32 = 5;
/** The longest stretch of k for which a tile's share of `b` stays in the first-level cache. */
const MAX_DEPTH: i32 = 384;
/** Wide strips packed at once from a `b` whose columns lie side by side. */
const ACROSS_STRIPS: i32 = 4;
/** Up to this many rows, much of the time goes into reading the weights. */
const STREAM_ROWS: i32 = 32;
/** The format of a `b` from `roundWeights`. Then `a` is from `roundActivations`. */
const ROUNDED: i32 = 5;

function addRow(c: usize, x: v128, y: v128, scale: v128): void {
  v128.store(c, madd(x, scale, v128.load(c)));
  v128.store(c, madd(y, scale, v128.load(c, 16)), 16);
}

/** Apart from `addRow`, so that that is small enough to be inlined. */
function addPartOfRow(c: usize, x: v128, y: v128, scale: v128, columns: i32): void {
  storeSome(c, madd(x, scale, v128.load(c)), columns);
  storeSome(c + 16, madd(y, scale, v128.load(c, 16)), columns - 4);
}

/** Adds the product of `a`, whose rows are `aPitch` bytes apart, and one packed strip of `b` to `rows` rows of `c`. */
function strip(
  a: usize,
  aPitch: usize,
  packedB: usize,
  depth: i32,
  corner: usize,
  pitch: usize,
  rows: i32,
  columns: i32,
  scale: f32,
): void {
  for (let row = 0; row < rows; row += TILE_ROWS) {
    // Missing rows repeat the first; their sums are never stored.
    const a0 = a + <usize>row * aPitch;
    const a1 = row + 1 < rows ? a0 + aPitch : a0;
    const a2 = row + 2 < rows ? a1 + aPitch : a0;
    const a3 = row + 3 < rows ? a2 + aPitch : a0;
    const a4 = row + 4 < rows ? a3 + aPitch : a0;
    let b = packedB;
    const zero = f32x4.splat(0);
    let c00 = zero;
    let c01 = zero;
    let c10 = zero;
    let c11 = zero;
    let c20 = zero;
    let c21 = zero;
    let c30 = zero;
    let c31 = zero;
    let c40 = zero;
    let c41 = zero;
    let k = 0;
    do {
      const from0 = at(a0, k);
      const from1 = at(a1, k);
      const from2 = at(a2, k);
      const from3 = at(a3, k);
      const from4 = at(a4, k);
      const left = depth - k;
      // unrolled
      for (let step = 0; step < 8; step++) {
        const b0 = v128.load(b, step * 32);
        const b1 = v128.load(b, step * 32 + 16);
        let x = v128.load32_splat(from0, step * 4);
        c00 = madd(x, b0, c00);
        c01 = madd(x, b1, c01);
        x = v128.load32_splat(from1, step * 4);
        c10 = madd(x, b0, c10);
        c11 = madd(x, b1, c11);
        // These two exits are never taken. An older V8 hoists every load up to the last exit, and would run out of registers.
        if (left === -step) break;
        x = v128.load32_splat(from2, step * 4);
        c20 = madd(x, b0, c20);
        c21 = madd(x, b1, c21);
        x = v128.load32_splat(from3, step * 4);
        c30 = madd(x, b0, c30);
        c31 = madd(x, b1, c31);
        if (left === -step - 8) break;
        x = v128.load32_splat(from4, step * 4);
        c40 = madd(x, b0, c40);
        c41 = madd(x, b1, c41);
        if (step < 7 && left === step + 1) break;
      }
      b += 8 * B_STEP;
      k += 8;
    } while (k < depth);
    const c = corner + <usize>row * pitch;
    const factor = f32x4.splat(scale);
    if (columns >= TILE_COLUMNS && row + TILE_ROWS <= rows) {
      addRow(c, c00, c01, factor);
      addRow(c + pitch, c10, c11, factor);
      addRow(c + 2 * pitch, c20, c21, factor);
      addRow(c + 3 * pitch, c30, c31, factor);
      addRow(c + 4 * pitch, c40, c41, factor);
    } else {
      addPartOfRow(c, c00, c01, factor, columns);
      if (row + 1 < rows) addPartOfRow(c + pitch, c10, c11, factor, columns);
      if (row + 2 < rows) addPartOfRow(c + 2 * pitch, c20, c21, factor, columns);
      if (row + 3 < rows) addPartOfRow(c + 3 * pitch, c30, c31, factor, columns);
      if (row + 4 < rows) addPartOfRow(c + 4 * pitch, c40, c41, factor, columns);
    }
  }
}

/** The cuts along k depend on k alone, so a sum does not depend on how the work was split. */
function stretchOf(k: i32): i32 {
  const stretches = (k + MAX_DEPTH - 1) / MAX_DEPTH;
  return ((k + stretches - 1) / stretches + 7) & ~7;
}

/** Starts a row of `c` as `bias + residual`; either address may be 0 for none. */
function startRow(c: usize, bias: usize, residual: usize, columns: i32): void {
  for (let j = 0; j < columns; j += 4) {
    let value = bias ? v128.load(at(bias, j)) : f32x4.splat(0);
    if (residual) value = f32x4.add(value, v128.load(at(residual, j)));
    storeSome(at(c, j), value, columns - j);
  }
}

/** `c += scale · a · b` over `rows` rows of `a` and `c`, and over the columns from `left` to `right`. */
function addProduct(
  scratch: usize,
  a: usize,
  aStride: i32,
  aTransposed: bool,
  b: usize,
  bStride: i32,
  bTransposed: bool,
  bFormat: i32,
  c: usize,
  cStride: i32,
  rows: i32,
  left: i32,
  right: i32,
  k: i32,
  scale: f32,
  wideRows: i32,
): void {
  const packedB = scratch;
  const packedA = scratch + <usize>(MAX_DEPTH * ACROSS_STRIPS) * WIDE_STEP;
  const stretch = stretchOf(k);
  const wideEnd = wideRows ? right - ((right - left) % WIDE_COLUMNS) : left;
  const aPitch = at(0, aTransposed ? stretch : aStride);
  const rowPitch = at(0, cStride);
  const panel = bTransposed ? WIDE_COLUMNS : ACROSS_STRIPS * WIDE_COLUMNS;
  for (let from = 0; from < k; from += stretch) {
    const depth = min(stretch, k - from);
    for (let done = 0; aTransposed && done < depth; done += 4) {
      packAlong(at(a, (from + done) * aStride), aStride, depth - done, rows, F32, at(packedA, done), aPitch);
    }
    const rowsOfA = aTransposed ? packedA : at(a, from);
    for (let j = left; j < wideEnd; j += panel) {
      const strips = min(panel, wideEnd - j) / WIDE_COLUMNS;
      packWideStrips(b, bStride, bTransposed, bFormat, j, strips, from, depth, packedB);
      for (let i = 0; i < strips; i++) {
        const packed = packedB + <usize>(i * depth) * WIDE_STEP;
        wideStrip(rowsOfA, aPitch, packed, depth, at(c, j + i * WIDE_COLUMNS), rowPitch, rows, wideRows, scale);
      }
    }
    for (let j = wideEnd; j < right; j += TILE_COLUMNS) {
      packStrip(b, bStride, bTransposed, bFormat, j, right - j, from, depth, packedB);
      strip(rowsOfA, aPitch, packedB, depth, at(c, j), rowPitch, rows, right - j, scale);
    }
  }
}

/**
 * With LoRA, the columns fall into `parts`, of which the second and third begin at `second` and `third`. `wideRows` is
 * the height of a tile of 16 columns, or 0 for tiles of 8 columns only. `integerRows` is that of an integer tile.
 */
export function matmul(
  task: i32,
  scratch: usize,
  a: usize,
  aStride: i32,
  aTransposed: bool,
  b: usize,
  bStride: i32,
  bTransposed: bool,
  bFormat: i32,
  c: usize,
  cStride: i32,
  m: i32,
  n: i32,
  k: i32,
  blockRows: i32,
  blockColumns: i32,
  scale: f32,
  accumulate: bool,
  bias: usize,
  residual: usize,
  low: usize,
  up: usize,
  rank: i32,
  parts: i32,
  second: i32,
  third: i32,
  wideRows: i32,
  integerRows: i32,
  narrowSums: bool,
): void {
  const blocksDown = (m + blockRows - 1) / blockRows;
  const top = (task % blocksDown) * blockRows;
  const left = (task / blocksDown) * blockColumns;
  const rows = min(blockRows, m - top);
  const right = min(left + blockColumns, n);
  for (let i = top; !accumulate && i < top + rows; i++) {
    const row = at(c, i * cStride + left);
    startRow(row, bias ? at(bias, left) : 0, residual ? at(residual, i * n + left) : 0, right - left);
  }
  const aTop = at(a, aTransposed ? top : top * aStride);
  const cTop = at(c, top * cStride);
  const streams = wideRows > 0 && rows <= STREAM_ROWS && bTransposed && bFormat === BF16 && !aTransposed;
  // Columns before this one are not left to `addProduct`.
  let packedFrom = left;
  if (bFormat === ROUNDED) {
    packedFrom = right;
    const records = a + <usize>top * RECORD;
    addIntegerProduct(scratch, records, m, b, cTop, cStride, rows, left, right, k, scale, integerRows, narrowSums);
  } else if (streams && (k & 7) === 0) {
    packedFrom = right - ((right - left) % WIDE_COLUMNS);
    addStreamedProduct(
      scratch,
      aTop,
      aStride,
      b,
      bStride,
      cTop,
      cStride,
      rows,
      left,
      packedFrom,
      n,
      k,
      stretchOf(k),
      scale,
      wideRows,
    );
  }
  if (packedFrom < right) {
    addProduct(
      scratch,
      aTop,
      aStride,
      aTransposed,
      b,
      bStride,
      bTransposed,
      bFormat,
      cTop,
      cStride,
      rows,
      packedFrom,
      right,
      k,
      scale,
      wideRows,
    );
  }
  for (let part = 0; part < parts; part++) {
    const first = max(left, part === 0 ? 0 : part === 1 ? second : third);
    const end = min(right, part === 0 ? second : part === 1 ? third : n);
    const lowTop = at(low, (top * parts + part) * rank);
    addProduct(
      scratch,
      lowTop,
      parts * rank,
      false,
      up,
      rank,
      true,
      F32,
      cTop,
      cStride,
      rows,
      first,
      end,
      rank,
      1,
      wideRows,
    );
  }
}
