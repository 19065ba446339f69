// The exponential function. Below −50 it is zero, which keeps slow subnormal numbers out of later products.
import { at, madd } from './vector';

// V8 builds a vector constant with several instructions at each use, but broadcasts a float from memory with one.
const CONSTANTS: usize = memory.data<f32>([
  -51,
  80,
  Mathf.LOG2E,
  12582912,
  -0.693359375,
  2.1219444e-4,
  1.0 / 720,
  1.0 / 120,
  1.0 / 24,
  1.0 / 6,
  0.5,
  1,
  -50,
]);

function constant(index: i32): v128 {
  return v128.load32_splat(at(CONSTANTS, index));
}

/** e to the x within 2e-7. */
export function exp(x: v128): v128 {
  const clamped = f32x4.pmin(f32x4.pmax(x, constant(0)), constant(1));
  // Adding 1.5 · 2²³ rounds to a whole number and leaves that in the low bits.
  const rounder = constant(3);
  const shifted = madd(clamped, constant(2), rounder);
  const n = f32x4.sub(shifted, rounder);
  const r = madd(n, constant(5), madd(n, constant(4), clamped));
  const one = constant(11);
  let p = madd(r, constant(6), constant(7));
  p = madd(p, r, constant(8));
  p = madd(p, r, constant(9));
  p = madd(p, r, constant(10));
  p = madd(p, r, one);
  p = madd(p, r, one);
  const power = i32x4.add(i32x4.shl(shifted, 23), one);
  return v128.andnot(f32x4.mul(p, power), f32x4.lt(x, constant(12)));
}

/** Replaces each of `count` floats, a multiple of 8, by `exp(value − top)`. It works on pairs, for the revectorizer. */
export function exponentiate(values: usize, count: i32, top: f32): void {
  const shift = f32x4.splat(top);
  for (let pair = values, end = at(values, count); pair < end; pair += 32) {
    const left = exp(f32x4.sub(v128.load(pair), shift));
    const right = exp(f32x4.sub(v128.load(pair, 16), shift));
    v128.store(pair, right, 16);
    v128.store(pair, left);
  }
}
