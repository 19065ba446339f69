// RMS norm over runs of `size` numbers. With `keys` above zero the runs are the heads of `qkv` rows.
import { at, dot, madd, sumLanes } from './vector';

/** The address of a run's gain, or 0 for a value head, which is not normed. */
function gainOf(run: i32, gain: usize, size: i32, queries: i32, keys: i32): usize {
  if (keys === 0) return gain;
  const head = run % (queries + 2 * keys);
  return head < queries ? gain : head < queries + keys ? at(gain, size) : 0;
}

function inverseRms(x: usize, size: i32, epsilon: f32): f32 {
  return 1 / sqrt(dot(x, x, size) / <f32>size + epsilon);
}

export function rmsNorm(
  task: i32,
  _scratch: usize,
  span: i32,
  runs: i32,
  size: i32,
  queries: i32,
  keys: i32,
  epsilon: f32,
  x: usize,
  gains: usize,
  out: usize,
): void {
  for (let run = task * span; run < min((task + 1) * span, runs); run++) {
    const gain = gainOf(run, gains, size, queries, keys);
    const start = run * size;
    const factor = f32x4.splat(inverseRms(at(x, start), size, epsilon));
    for (let d = 0; d < size; d += 4) {
      const value = v128.load(at(x, start + d));
      v128.store(at(out, start + d), gain ? f32x4.mul(f32x4.mul(value, factor), v128.load(at(gain, d))) : value);
    }
  }
}

export function rmsNormGrad(
  task: i32,
  _scratch: usize,
  span: i32,
  runs: i32,
  size: i32,
  queries: i32,
  keys: i32,
  epsilon: f32,
  x: usize,
  gains: usize,
  dy: usize,
  dx: usize,
  gainTerms: usize,
): void {
  for (let run = task * span; run < min((task + 1) * span, runs); run++) {
    const gain = gainOf(run, gains, size, queries, keys);
    const start = run * size;
    if (!gain) {
      memory.copy(at(dx, start), at(dy, start), at(0, size));
      if (gainTerms) memory.fill(at(gainTerms, start), 0, at(0, size));
      continue;
    }
    const inverse = inverseRms(at(x, start), size, epsilon);
    let overlap = f32x4.splat(0);
    for (let d = 0; d < size; d += 4) {
      const pulled = f32x4.mul(v128.load(at(dy, start + d)), v128.load(at(gain, d)));
      overlap = madd(pulled, v128.load(at(x, start + d)), overlap);
    }
    const along = f32x4.splat((-sumLanes(overlap) * inverse * inverse * inverse) / <f32>size);
    for (let d = 0; d < size; d += 4) {
      const value = v128.load(at(x, start + d));
      const slope = f32x4.mul(v128.load(at(dy, start + d)), f32x4.splat(inverse));
      v128.store(at(dx, start + d), madd(value, along, f32x4.mul(slope, v128.load(at(gain, d)))));
      if (gainTerms) v128.store(at(gainTerms, start + d), f32x4.mul(slope, value));
    }
  }
}
