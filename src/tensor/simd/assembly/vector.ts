// Arithmetic on four floats. Small functions here are inlined by the optimiser (see scripts/build-wasm.js).

export const F32: i32 = 0;
export const BF16: i32 = 1;
export const F16: i32 = 2;

/** The address of float number `index`. */
export function at(base: usize, index: i32): usize {
  return base + ((<usize>index) << 2);
}

/** The address of the row that `list` names at `index`. A list of 0 stands for 0, 1, 2 and so on. */
export function rowAt(base: usize, pitch: usize, list: usize, index: i32): usize {
  return base + pitch * <usize>(list ? load<i32>(at(list, index)) : index);
}

/** a · b + c, fused where the build has relaxed SIMD. */
export function madd(a: v128, b: v128, c: v128): v128 {
  if (ASC_FEATURE_RELAXED_SIMD) return f32x4.relaxed_madd(a, b, c);
  return f32x4.add(f32x4.mul(a, b), c);
}

/** Lets the host check `madd`: early drafts of relaxed SIMD gave the same opcode another order of operands. */
export function probe(a: f32, b: f32, c: f32): f32 {
  return f32x4.extract_lane(madd(f32x4.splat(a), f32x4.splat(b), f32x4.splat(c)), 0);
}

export function sumLanes(v: v128): f32 {
  return f32x4.extract_lane(v, 0) + f32x4.extract_lane(v, 1) + (f32x4.extract_lane(v, 2) + f32x4.extract_lane(v, 3));
}

export function maxLanes(v: v128): f32 {
  return max(
    max(f32x4.extract_lane(v, 0), f32x4.extract_lane(v, 1)),
    max(f32x4.extract_lane(v, 2), f32x4.extract_lane(v, 3)),
  );
}

/** Widens 16-bit floats that stand in the high half of each lane, over a low half of zeros. */
export function widen(high: v128, format: i32): v128 {
  if (format === BF16) return high;
  const bits = v128.and(i32x4.shr_s(high, 3), i32x4.splat(0x8fffe000));
  return f32x4.mul(bits, i32x4.splat(0x77800000)); // 2¹¹² moves the exponent's bias from 15 to 127
}

/** Four numbers of any format, from number `index` on. */
export function loadFour(base: usize, index: i32, format: i32): v128 {
  if (format === F32) return v128.load(at(base, index));
  return widen(i32x4.shl(v128.load16x4_u(base + ((<usize>index) << 1)), 16), format);
}

export function loadOne(base: usize, index: i32, format: i32): f32 {
  if (format === F32) return load<f32>(at(base, index));
  return f32x4.extract_lane(widen(i32x4.splat((<i32>load<u16>(base + ((<usize>index) << 1))) << 16), format), 0);
}

/** Four floats, of which those past the first `left` are replaced by `fill`. The heap may be read past any tensor. */
export function loadSome(address: usize, left: i32, fill: f32): v128 {
  const inside = i32x4.lt_s(i32x4(0, 1, 2, 3), i32x4.splat(left));
  return v128.bitselect(v128.load(address), f32x4.splat(fill), inside);
}

/** Stores the first `left` lanes, or all four. */
export function storeSome(address: usize, v: v128, left: i32): void {
  if (left >= 4) {
    v128.store(address, v);
    return;
  }
  if (left > 0) v128.store32_lane(address, v, 0);
  if (left > 1) v128.store32_lane(address, v, 1, 4);
  if (left > 2) v128.store32_lane(address, v, 2, 8);
}

export function clear(out: usize, size: i32): void {
  for (let d = 0; d < size; d += 4) v128.store(at(out, d), f32x4.splat(0));
}

export function copyScaled(from: usize, to: usize, size: i32, scale: f32): void {
  for (let d = 0; d < size; d += 4) v128.store(at(to, d), f32x4.mul(v128.load(at(from, d)), f32x4.splat(scale)));
}

/** `size` is a multiple of 4. */
export function dot(a: usize, b: usize, size: i32): f32 {
  let sum = f32x4.splat(0);
  for (let i = 0; i < size; i += 4) sum = madd(v128.load(at(a, i)), v128.load(at(b, i)), sum);
  return sumLanes(sum);
}

export function largest(values: usize, count: i32): f32 {
  let top = f32x4.splat(f32.MIN_SAFE_INTEGER);
  let other = top;
  let i = 0;
  for (; i + 8 <= count; i += 8) {
    top = f32x4.pmax(top, v128.load(at(values, i)));
    other = f32x4.pmax(other, v128.load(at(values, i), 16));
  }
  for (; i < count; i += 4) top = f32x4.pmax(top, loadSome(at(values, i), count - i, f32.MIN_SAFE_INTEGER));
  return maxLanes(f32x4.pmax(top, other));
}

/**
 * `bits` in each lane, in a form that no compiler takes for a constant; `count` is any number that is not negative. V8 makes
 * a constant again at each use, and does not pair sums that start from the zero of an unset local.
 */
export function opaque(bits: i32, count: i32): v128 {
  return i32x4.splat(bits | (count >> 31));
}
