// Copies an operand of the matrix product into the order in which the inner loop reads it, and widens it on the way.
import { INT8, packQuantisedAcross, packQuantisedAlong } from './quantised';
import { BF16, F16, F32, loadFour, loadOne, widen } from './vector';

function storePair(to: usize, step: usize, v: v128, format: i32): void {
  v128.store(to, widen(i32x4.shl(v, 16), format));
  v128.store(to + step, widen(v128.and(v, i32x4.splat(0xffff0000)), format));
}

function storeFourPairs(to: usize, step: usize, a: v128, b: v128, c: v128, d: v128, format: i32): void {
  storePair(to, step, a, format);
  storePair(to + 2 * step, step, b, format);
  storePair(to + 4 * step, step, c, format);
  storePair(to + 6 * step, step, d, format);
}

/** Packs up to four lanes that are each contiguous along k, `stride` numbers apart, by transposing. */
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
    // A constant format leaves no branch in what is inlined.
    if (format === BF16) storeFourPairs(to, step, a, b, c, d, BF16);
    else if (format === F16) storeFourPairs(to, step, a, b, c, d, F16);
    else {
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

export function pack(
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
