// Rounds both operands of an integer product, in blocks of 64 numbers along k. Each block is first mixed by a Hadamard
// transform, which leaves dot products as they are and spreads a large number over the block.
//
// x86 multiplies bytes fastest into sums of 16 bits, each of which takes half of a block: the numbers 0 and 1, or 2 and 3,
// of every four. The steps are chosen so that the lengths of two such halves multiply to less than 2¹⁵. By the
// Cauchy–Schwarz inequality, no sum can then overflow.
import { packAlong, packStrip, TILE_COLUMNS } from './pack';
import { at, clear, F32, loadFour, loadSome, madd, maxLanes, storeSome } from './vector';

export const BLOCK: i32 = 64;
/** An activation's block: 64 signed codes, its step, and the number that its sums start from. As in integer.ts. */
export const RECORD: usize = 72;
/** A block of a strip of 16 columns: 16 times four codes of each column, and then the 16 steps. As in integer.ts. */
export const STRIP_BLOCK: usize = 1088;

// Rounding lengthens a half by at most √32 / 2, and (220 + 2.83) · (144 + 2.83) < 2¹⁵.
const ACTIVATION_LENGTH: f32 = 220;
const WEIGHT_LENGTH: f32 = 144;
/** Weights are stored with this added, because only from 0 to 127 do all processors read that operand alike. */
const WEIGHT_OFFSET: i32 = 64;
/** A block with nothing larger is taken as zero, which keeps slow subnormal numbers out. */
const NEGLIGIBLE: f32 = 1e-14;

/** Mixes four vectors, `pitch` bytes apart, with each other. */
function mixFour(to: usize, pitch: usize, a: v128, b: v128, c: v128, d: v128): void {
  const sumAb = f32x4.add(a, b);
  const gapAb = f32x4.sub(a, b);
  const sumCd = f32x4.add(c, d);
  const gapCd = f32x4.sub(c, d);
  v128.store(to, f32x4.add(sumAb, sumCd));
  v128.store(to + pitch, f32x4.add(gapAb, gapCd));
  v128.store(to + 2 * pitch, f32x4.sub(sumAb, sumCd));
  v128.store(to + 3 * pitch, f32x4.sub(gapAb, gapCd));
}

/** The transform of `values · factors`, 8 times too long, into `mixed`. */
function mix(values: usize, factors: usize, mixed: usize): void {
  for (let i: usize = 0; i < 256; i += 64) {
    const a = f32x4.mul(v128.load(values + i), v128.load(factors + i));
    const b = f32x4.mul(v128.load(values + i, 16), v128.load(factors + i, 16));
    const c = f32x4.mul(v128.load(values + i, 32), v128.load(factors + i, 32));
    const d = f32x4.mul(v128.load(values + i, 48), v128.load(factors + i, 48));
    mixFour(mixed + i, 16, a, b, c, d);
  }
  for (let to = mixed; to < mixed + 64; to += 16) {
    mixFour(to, 64, v128.load(to), v128.load(to, 64), v128.load(to, 128), v128.load(to, 192));
  }
  // A transpose turns lanes into vectors, so that they can be mixed in the same way.
  for (let to = mixed; to < mixed + 256; to += 64) {
    const low01 = v128.shuffle<f32>(v128.load(to), v128.load(to, 16), 0, 4, 1, 5);
    const high01 = v128.shuffle<f32>(v128.load(to), v128.load(to, 16), 2, 6, 3, 7);
    const low23 = v128.shuffle<f32>(v128.load(to, 32), v128.load(to, 48), 0, 4, 1, 5);
    const high23 = v128.shuffle<f32>(v128.load(to, 32), v128.load(to, 48), 2, 6, 3, 7);
    const a = v128.shuffle<f64>(low01, low23, 0, 2);
    const b = v128.shuffle<f64>(low01, low23, 1, 3);
    const c = v128.shuffle<f64>(high01, high23, 0, 2);
    const d = v128.shuffle<f64>(high01, high23, 1, 3);
    mixFour(to, 16, a, b, c, d);
  }
}

/** The least step that keeps the codes within `top` and each half within `length`. It is not finite if a number is not. */
function stepOf(mixed: usize, top: f32, length: f32): f32 {
  let sizes = f32x4.abs(v128.load(mixed));
  // unrolled
  for (let i = 0; i < 15; i++) {
    sizes = f32x4.pmax(sizes, f32x4.abs(v128.load(mixed, i * 16 + 16)));
  }
  const largest = maxLanes(sizes);
  if (largest < NEGLIGIBLE) return 0;
  let squares = f32x4.splat(0);
  let others = squares;
  // unrolled
  for (let i = 0; i < 8; i++) {
    const even = v128.load(mixed, i * 32);
    const odd = v128.load(mixed, i * 32 + 16);
    squares = madd(even, even, squares);
    others = madd(odd, odd, others);
  }
  squares = f32x4.add(squares, others);
  const first = f32x4.extract_lane(squares, 0) + f32x4.extract_lane(squares, 1);
  const second = f32x4.extract_lane(squares, 2) + f32x4.extract_lane(squares, 3);
  return max(largest / top, sqrt(max(first, second)) / length);
}

/** Writes the 64 codes, each with `offset` added, and gives their sums by lane. */
function writeCodes(mixed: usize, step: f32, offset: i32, codes: usize): v128 {
  const factor = f32x4.splat(step > 0 ? 1 / step : 0);
  // Adding 1.5 · 2²³ rounds to a whole number and leaves that in the low bits.
  const rounder = f32x4.splat(12582912);
  const zero = i32x4.splat(0x4b400000 - offset);
  let sums = i32x4.splat(0);
  // unrolled
  for (let i = 0; i < 4; i++) {
    const a = i32x4.sub(madd(v128.load(mixed, i * 64), factor, rounder), zero);
    const b = i32x4.sub(madd(v128.load(mixed, i * 64 + 16), factor, rounder), zero);
    const c = i32x4.sub(madd(v128.load(mixed, i * 64 + 32), factor, rounder), zero);
    const d = i32x4.sub(madd(v128.load(mixed, i * 64 + 48), factor, rounder), zero);
    sums = i32x4.add(sums, i32x4.add(i32x4.add(a, b), i32x4.add(c, d)));
    v128.store(codes, i8x16.narrow_i16x8_s(i16x8.narrow_i32x4_s(a, b), i16x8.narrow_i32x4_s(c, d)), i * 16);
  }
  return sums;
}

/**
 * Rounds a span of the rows of `a · balance` into `out`, which is [blocks, rows] records. A task is one span's stretch of
 * `reach` blocks. With `narrowSums`, a record starts two sums of 16 bits, and otherwise one of 32.
 */
export function roundActivations(
  task: i32,
  scratch: usize,
  span: i32,
  reach: i32,
  rows: i32,
  k: i32,
  a: usize,
  stride: i32,
  balance: usize,
  narrowSums: bool,
  out: usize,
): void {
  const spans = (rows + span - 1) / span;
  const top = (task % spans) * span;
  const start = (task / spans) * reach * BLOCK;
  for (let row = top; row < min(top + span, rows); row++) {
    for (let from = start; from < min(start + reach * BLOCK, k); from += BLOCK) {
      let values = at(a, row * stride + from);
      if (k - from < BLOCK) {
        for (let i = 0; i < BLOCK; i += 4) v128.store(at(scratch, i), loadSome(at(values, i), k - from - i, 0));
        values = scratch;
      }
      const record = out + <usize>((from / BLOCK) * rows + row) * RECORD;
      mix(values, at(balance, from), scratch);
      const step = stepOf(scratch, 127, ACTIVATION_LENGTH);
      const starts = i32x4.mul(writeCodes(scratch, step, 0, record), i32x4.splat(-WEIGHT_OFFSET));
      const first = i32x4.extract_lane(starts, 0) + i32x4.extract_lane(starts, 1);
      const second = i32x4.extract_lane(starts, 2) + i32x4.extract_lane(starts, 3);
      store<f32>(record, step, 64);
      store<i32>(record, narrowSums ? (first & 0xffff) | (second << 16) : first + second, 68);
    }
  }
}

/** A task rounds one strip of `b · factors`, where `b` is [k, n]. `factors` is zero past k, to the end of the block. */
export function roundWeights(
  task: i32,
  scratch: usize,
  b: usize,
  stride: i32,
  transposed: bool,
  format: i32,
  n: i32,
  k: i32,
  factors: usize,
  out: usize,
): void {
  const codes = scratch;
  const columns = at(codes, BLOCK);
  const first = task * 16;
  const lanes = min(16, n - first);
  const blocks = (k + BLOCK - 1) / BLOCK;
  for (let block = 0; block < blocks; block++) {
    const from = block * BLOCK;
    const depth = min(BLOCK, k - from);
    if (lanes < 16 || depth < BLOCK) clear(columns, 16 * BLOCK);
    for (let lane = 0; transposed && lane < lanes; lane++) {
      for (let i = 0; i < depth; i += 4) {
        v128.store(at(columns, lane * BLOCK + i), loadFour(b, (first + lane) * stride + from + i, format));
      }
    }
    for (let i = 0; !transposed && i < depth; i += 4) {
      const corner = b + ((<usize>((from + i) * stride + first)) << (format === F32 ? 2 : 1));
      packAlong(corner, stride, depth - i, lanes, format, at(columns, i), at(0, BLOCK));
    }
    const to = out + <usize>(task * blocks + block) * STRIP_BLOCK;
    for (let lane = 0; lane < 16; lane++) {
      const column = at(columns, lane * BLOCK);
      mix(column, at(factors, from), column);
      const step = stepOf(column, 63, WEIGHT_LENGTH);
      writeCodes(column, step, WEIGHT_OFFSET, codes);
      for (let i = 0; i < 16; i++) store<i32>(at(to, 16 * i + lane), load<i32>(at(codes, i)));
      // Both transforms were 8 times too long.
      store<f32>(at(to, 256 + lane), step / 64);
    }
  }
}

/** `out[i] = Σ b[i, j]²`, where `b` is [k, n]. A task is eight of its rows. */
export function squaresOfRows(
  task: i32,
  scratch: usize,
  b: usize,
  stride: i32,
  transposed: bool,
  format: i32,
  n: i32,
  k: i32,
  out: usize,
): void {
  const first = task * TILE_COLUMNS;
  let left = f32x4.splat(0);
  let right = left;
  for (let from = 0; from < n; from += BLOCK) {
    const count = min(BLOCK, n - from);
    packStrip(b, stride, !transposed, format, first, k - first, from, count, scratch);
    for (let j = 0; j < count; j++) {
      const early = v128.load(at(scratch, j * TILE_COLUMNS));
      const late = v128.load(at(scratch, j * TILE_COLUMNS), 16);
      left = madd(early, early, left);
      right = madd(late, late, right);
    }
  }
  storeSome(at(out, first), left, k - first);
  storeSome(at(out, first + 4), right, k - first - 4);
}
