// The matrix product. A task is one block of `c`. Operands are copied into the order in which the inner loop reads
// them, and widened on the way, so one inner loop serves every layout and format.
import { INT8, packQuantisedAcross, packQuantisedAlong } from './quantised';
import { at, F32, loadFour, loadOne, madd, storeSome, widen } from './vector';

// A tile is 3 rows by 3 vectors: nine sums, three of `b` and three of `a` are the 15 registers that V8 has on x64.
const TILE_ROWS: i32 = 3;
const TILE_COLUMNS: i32 = 12;
const A_STEP: usize = 16;
const B_STEP: usize = 48;
/** The longest stretch of k for which a tile's share of `b` stays in the first-level cache. */
const MAX_DEPTH: i32 = 384;

/** Rows a power of two apart share a few cache sets. So only this many are packed at once, each line once for all its lanes. */
const ACROSS_DEPTH: i32 = 16;

function storeVector(to: usize, step: usize, v: v128, format: i32): void {
  if (format === F32) {
    v128.store(to, v);
  } else {
    v128.store(to, widen(i32x4.shl(v, 16), format));
    v128.store(to + step, widen(v128.and(v, i32x4.splat(0xffff0000)), format));
  }
}

/** Packs up to four lanes that are each contiguous along k, `stride` numbers apart, by transposing. */
function packAlong(from: usize, stride: i32, lanes: i32, depth: i32, format: i32, target: usize, step: usize): void {
  const pitch = (<usize>stride) << (format === F32 ? 2 : 1);
  // Missing lanes repeat the first; their sums are never stored.
  const from1 = lanes > 1 ? from + pitch : from;
  const from2 = lanes > 2 ? from + 2 * pitch : from;
  const from3 = lanes > 3 ? from + 3 * pitch : from;
  const perLoad = format === F32 ? 4 : 8;
  const jump = format === F32 ? step : 2 * step;
  let to = target;
  let k = 0;
  for (let offset: usize = 0; k + perLoad <= depth; k += perLoad, offset += 16, to += 4 * jump) {
    const r0 = v128.load(from + offset);
    const r1 = v128.load(from1 + offset);
    const r2 = v128.load(from2 + offset);
    const r3 = v128.load(from3 + offset);
    const low01 = v128.shuffle<f32>(r0, r1, 0, 4, 1, 5);
    const low23 = v128.shuffle<f32>(r2, r3, 0, 4, 1, 5);
    const high01 = v128.shuffle<f32>(r0, r1, 2, 6, 3, 7);
    const high23 = v128.shuffle<f32>(r2, r3, 2, 6, 3, 7);
    storeVector(to, step, v128.shuffle<f64>(low01, low23, 0, 2), format);
    storeVector(to + jump, step, v128.shuffle<f64>(low01, low23, 1, 3), format);
    storeVector(to + 2 * jump, step, v128.shuffle<f64>(high01, high23, 0, 2), format);
    storeVector(to + 3 * jump, step, v128.shuffle<f64>(high01, high23, 1, 3), format);
  }
  for (; k < depth; k++, to += step) {
    const x0 = loadOne(from, k, format);
    v128.store(to, f32x4(x0, loadOne(from1, k, format), loadOne(from2, k, format), loadOne(from3, k, format)));
  }
}

/** Packs up to four lanes that lie side by side, with `stride` numbers from one k to the next. */
function packAcross(from: usize, stride: i32, lanes: i32, depth: i32, format: i32, target: usize, step: usize): void {
  const inside = i32x4.lt_s(i32x4(0, 1, 2, 3), i32x4.splat(lanes));
  for (let k = 0, to = target; k < depth; k++, to += step) {
    v128.store(to, v128.and(loadFour(from, k * stride, format), inside));
  }
}

function pack(
  base: usize,
  stride: i32,
  along: bool,
  format: i32,
  lane: i32,
  lanes: i32,
  k: i32,
  depth: i32,
  to: usize,
  step: usize,
): void {
  const first = along ? lane * stride + k : k * stride + lane;
  if (format >= INT8) {
    if (along) packQuantisedAlong(base, first, stride, lanes, depth, format, to, step);
    else packQuantisedAcross(base, first, stride, depth, format, to, step);
    return;
  }
  const from = base + ((<usize>first) << (format === F32 ? 2 : 1));
  if (along) packAlong(from, stride, lanes, depth, format, to, step);
  else packAcross(from, stride, lanes, depth, format, to, step);
}

function addRow(c: usize, x: v128, y: v128, z: v128, scale: v128, columns: i32): void {
  if (columns >= TILE_COLUMNS) {
    v128.store(c, madd(x, scale, v128.load(c)));
    v128.store(c, madd(y, scale, v128.load(c, 16)), 16);
    v128.store(c, madd(z, scale, v128.load(c, 32)), 32);
  } else {
    storeSome(c, madd(x, scale, v128.load(c)), columns);
    storeSome(c + 16, madd(y, scale, v128.load(c, 16)), columns - 4);
    storeSome(c + 32, madd(z, scale, v128.load(c, 32)), columns - 8);
  }
}

/** Adds the product of packed `a` and one packed strip of `b` to `rows` rows of `c`. */
function strip(
  packedA: usize,
  packedB: usize,
  depth: i32,
  corner: usize,
  pitch: usize,
  rows: i32,
  columns: i32,
  scale: f32,
): void {
  for (let row = 0; row < rows; row += TILE_ROWS) {
    let a = packedA + <usize>((row / TILE_ROWS) * depth) * A_STEP;
    let b = packedB;
    const zero = f32x4.splat(0);
    let c00 = zero;
    let c01 = zero;
    let c02 = zero;
    let c10 = zero;
    let c11 = zero;
    let c12 = zero;
    let c20 = zero;
    let c21 = zero;
    let c22 = zero;
    const last = packedB + <usize>(depth - 1) * B_STEP;
    // Two steps to a round. The exit between them also stops V8 from hoisting all the loads, which would spill.
    do {
      let b0 = v128.load(b, 0);
      let b1 = v128.load(b, 16);
      let b2 = v128.load(b, 32);
      let x = v128.load32_splat(a, 0);
      c00 = madd(x, b0, c00);
      c01 = madd(x, b1, c01);
      c02 = madd(x, b2, c02);
      x = v128.load32_splat(a, 4);
      c10 = madd(x, b0, c10);
      c11 = madd(x, b1, c11);
      c12 = madd(x, b2, c12);
      x = v128.load32_splat(a, 8);
      c20 = madd(x, b0, c20);
      c21 = madd(x, b1, c21);
      c22 = madd(x, b2, c22);
      if (b === last) break;
      b0 = v128.load(b, 48);
      b1 = v128.load(b, 64);
      b2 = v128.load(b, 80);
      x = v128.load32_splat(a, 16);
      c00 = madd(x, b0, c00);
      c01 = madd(x, b1, c01);
      c02 = madd(x, b2, c02);
      x = v128.load32_splat(a, 20);
      c10 = madd(x, b0, c10);
      c11 = madd(x, b1, c11);
      c12 = madd(x, b2, c12);
      x = v128.load32_splat(a, 24);
      c20 = madd(x, b0, c20);
      c21 = madd(x, b1, c21);
      c22 = madd(x, b2, c22);
      a += 2 * A_STEP;
      b += 2 * B_STEP;
    } while (b <= last);
    const c = corner + <usize>row * pitch;
    const factor = f32x4.splat(scale);
    addRow(c, c00, c01, c02, factor, columns);
    if (row + 1 < rows) addRow(c + pitch, c10, c11, c12, factor, columns);
    if (row + 2 < rows) addRow(c + 2 * pitch, c20, c21, c22, factor, columns);
  }
}

/** Starts a row of `c` as `bias + residual`; either address may be 0 for none. */
function startRow(c: usize, bias: usize, residual: usize, columns: i32): void {
  for (let j = 0; j < columns; j += 4) {
    let value = bias ? v128.load(at(bias, j)) : f32x4.splat(0);
    if (residual) value = f32x4.add(value, v128.load(at(residual, j)));
    storeSome(at(c, j), value, columns - j);
  }
}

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
): void {
  const blocksDown = (m + blockRows - 1) / blockRows;
  const top = (task % blocksDown) * blockRows;
  const left = (task / blocksDown) * blockColumns;
  const rows = min(blockRows, m - top);
  const columns = min(blockColumns, n - left);
  if (!accumulate) {
    for (let i = top; i < top + rows; i++) {
      startRow(
        at(c, i * cStride + left),
        bias ? at(bias, left) : 0,
        residual ? at(residual, i * n + left) : 0,
        columns,
      );
    }
  }
  const packedB = scratch;
  const packedA = scratch + <usize>MAX_DEPTH * B_STEP;
  // The cuts along k depend on k alone, so the sum does not depend on how the work was split.
  const stretches = (k + MAX_DEPTH - 1) / MAX_DEPTH;
  const stretch = ((k + stretches - 1) / stretches + 7) & ~7;
  for (let from = 0; from < k; from += stretch) {
    const depth = min(stretch, k - from);
    const pieceA = aTransposed ? ACROSS_DEPTH : depth;
    const pieceB = bTransposed ? depth : ACROSS_DEPTH;
    for (let done = 0; done < depth; done += pieceA) {
      const some = min(pieceA, depth - done);
      for (let i = 0; i < rows; i += TILE_ROWS) {
        const to = packedA + <usize>((i / TILE_ROWS) * depth + done) * A_STEP;
        pack(a, aStride, !aTransposed, F32, top + i, min(TILE_ROWS, rows - i), from + done, some, to, A_STEP);
      }
    }
    for (let j = 0; j < columns; j += TILE_COLUMNS) {
      for (let done = 0; done < depth; done += pieceB) {
        const some = min(pieceB, depth - done);
        for (let lane = 0; lane < TILE_COLUMNS && j + lane < columns; lane += 4) {
          const to = at(packedB + <usize>done * B_STEP, lane);
          pack(b, bStride, bTransposed, bFormat, left + j + lane, columns - j - lane, from + done, some, to, B_STEP);
        }
      }
      strip(packedA, packedB, depth, at(c, top * cStride + left + j), (<usize>cStride) << 2, rows, columns - j, scale);
    }
  }
}
