// Kernels over flat arrays. A task is a span of numbers, a multiple of four.
import { at, loadSome, madd, storeSome, sumLanes } from './vector';

/** `out = a + b`; `out` may be either. */
export function addInto(task: i32, _scratch: usize, span: i32, count: i32, a: usize, b: usize, out: usize): void {
  for (let i = task * span; i < min((task + 1) * span, count); i += 4) {
    storeSome(at(out, i), f32x4.add(v128.load(at(a, i)), v128.load(at(b, i))), count - i);
  }
}

function addSquares(values: v128, sums: v128): v128 {
  return madd(values, values, sums);
}

/** With four sums it runs at the speed of memory, so the benchmark also uses it as a plain read. */
export function sumSquares(task: i32, _scratch: usize, span: i32, count: i32, x: usize, out: usize): void {
  const end = min((task + 1) * span, count);
  let a = f32x4.splat(0);
  let b = a;
  let c = a;
  let d = a;
  let i = task * span;
  for (; i + 16 <= end; i += 16) {
    const from = at(x, i);
    a = addSquares(v128.load(from), a);
    b = addSquares(v128.load(from, 16), b);
    c = addSquares(v128.load(from, 32), c);
    d = addSquares(v128.load(from, 48), d);
  }
  for (; i < end; i += 4) a = addSquares(loadSome(at(x, i), count - i, 0), a);
  const sum = sumLanes(f32x4.add(f32x4.add(a, b), f32x4.add(c, d)));
  store<f32>(at(out, task), sum <= f32.MAX_VALUE ? sum : -1);
}

export function adamW(
  task: i32,
  _scratch: usize,
  span: i32,
  count: i32,
  weights: usize,
  gradient: usize,
  firstMoments: usize,
  secondMoments: usize,
  gradientScale: f32,
  beta1: f32,
  beta2: f32,
  decay: f32,
  stepSize: f32,
  secondCorrection: f32,
  epsilon: f32,
): void {
  for (let i = task * span; i < min((task + 1) * span, count); i += 4) {
    const g = f32x4.mul(v128.load(at(gradient, i)), f32x4.splat(gradientScale));
    const m = madd(v128.load(at(firstMoments, i)), f32x4.splat(beta1), f32x4.mul(g, f32x4.splat(1 - beta1)));
    const squared = f32x4.mul(f32x4.mul(g, g), f32x4.splat(1 - beta2));
    const v = madd(v128.load(at(secondMoments, i)), f32x4.splat(beta2), squared);
    const spread = f32x4.add(f32x4.sqrt(f32x4.mul(v, f32x4.splat(secondCorrection))), f32x4.splat(epsilon));
    const decayed = f32x4.mul(v128.load(at(weights, i)), f32x4.splat(decay));
    storeSome(at(weights, i), madd(f32x4.div(m, spread), f32x4.splat(-stepSize), decayed), count - i);
    storeSome(at(firstMoments, i), m, count - i);
    storeSome(at(secondMoments, i), v, count - i);
    storeSome(at(gradient, i), f32x4.splat(0), count - i);
  }
}
