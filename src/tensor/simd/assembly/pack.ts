// Copies an operand of the matrix product into the order in which the inner loop reads it, and widens it on the way.
import { INT8, packQuantisedAcross, packQuantisedAlong } from './quantised';
import { at, BF16, F16, F32, loadFour, loadOne, widen } from './vector';

/** A packed strip has this many lanes, and takes `B_STEP` bytes for each k. */
export const TILE_COLUMNS: i32 = 8;
export const B_STEP: usize = 32;
/** Rows a power of two apart share a few cache sets. So only this many are packed at once, each line once for all its lanes. */
export const ACROSS_DEPTH: i32 = 16;

function storeHalves(to: usize, step: usize, v: v128): void {
  v128.store(to, widen(i32x4.shl(v, 16), F16));
  v128.store(to + step, widen(v128.and(v, i32x4.splat(0xffff0000)), F16));
}

/** Transposes up to four lanes of `depth` contiguous numbers, `stride` numbers apart, into vectors `step` bytes apart. */
export function packAlong(
  from: usize,
  stride: i32,
  lanes: i32,
  depth: i32,
  format: i32,
  target: usize,
  step: usize,
): void {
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
    const a = v128.shuffle<f64>(low01, low23, 0, 2);
    const b = v128.shuffle<f64>(low01, low23, 1, 3);
    const c = v128.shuffle<f64>(high01, high23, 0, 2);
    const d = v128.shuffle<f64>(high01, high23, 1, 3);
    // Written out for bf16, since a call or a branch for each vector would cost more than the widening.
    if (format === BF16) {
      const high = i32x4.splat(0xffff0000);
      v128.store(to, i32x4.shl(a, 16));
      v128.store(to + step, v128.and(a, high));
      v128.store(to + 2 * step, i32x4.shl(b, 16));
      v128.store(to + 3 * step, v128.and(b, high));
      v128.store(to + 4 * step, i32x4.shl(c, 16));
      v128.store(to + 5 * step, v128.and(c, high));
      v128.store(to + 6 * step, i32x4.shl(d, 16));
      v128.store(to + 7 * step, v128.and(d, high));
    } else if (format === F16) {
      storeHalves(to, step, a);
      storeHalves(to + 2 * step, step, b);
      storeHalves(to + 4 * step, step, c);
      storeHalves(to + 6 * step, step, d);
    } else {
      v128.store(to, a);
      v128.store(to + step, b);
      v128.store(to + 2 * step, c);
      v128.store(to + 3 * step, d);
    }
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

/** Packs eight bf16 lanes that lie side by side, which is what the gradient of a frozen layer's input mostly needs. */
function packEightAcross(from: usize, stride: i32, depth: i32, target: usize): void {
  const zero = i32x4.splat(0);
  for (let k = 0, row = from, to = target; k < depth; k++, row += (<usize>stride) << 1, to += B_STEP) {
    const eight = v128.load(row);
    v128.store(to, v128.shuffle<i16>(zero, eight, 0, 8, 1, 9, 2, 10, 3, 11));
    v128.store(to, v128.shuffle<i16>(zero, eight, 4, 12, 5, 13, 6, 14, 7, 15), 16);
  }
}

export function packFour(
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

/** Packs `depth` values from `k` on, of up to eight of the `lanes` that begin at `first`. */
export function packStrip(
  base: usize,
  stride: i32,
  along: bool,
  format: i32,
  first: i32,
  lanes: i32,
  k: i32,
  depth: i32,
  target: usize,
): void {
  if (!along && format === BF16 && lanes >= TILE_COLUMNS) {
    packEightAcross(base + ((<usize>(k * stride + first)) << 1), stride, depth, target);
    return;
  }
  const piece = along ? depth : ACROSS_DEPTH;
  for (let done = 0; done < depth; done += piece) {
    for (let lane = 0; lane < min(lanes, TILE_COLUMNS); lane += 4) {
      const to = at(target + <usize>done * B_STEP, lane);
      packFour(base, stride, along, format, first + lane, lanes - lane, k + done, min(piece, depth - done), to, B_STEP);
    }
  }
}
