// Attention for a single query. Each piece works on a list of rows: `count` addresses, to each of which `offset` bytes are added.
import { at, clear, exp, largest, loadSome, madd, sumLanes } from './vector';

/** `out[i] = scale · (vector · row i)`. It writes whole groups of four. */
function dots(vector: usize, list: usize, offset: usize, count: i32, size: i32, scale: f32, out: usize): void {
  const bytes = (<usize>size) << 2;
  for (let i = 0; i < count; i += 4) {
    const r0 = load<usize>(at(list, i)) + offset;
    const r1 = load<usize>(at(list, min(i + 1, count - 1))) + offset;
    const r2 = load<usize>(at(list, min(i + 2, count - 1))) + offset;
    const r3 = load<usize>(at(list, min(i + 3, count - 1))) + offset;
    let s0 = f32x4.splat(0);
    let s1 = s0;
    let s2 = s0;
    let s3 = s0;
    for (let d: usize = 0; d < bytes; d += 32) {
      const x = v128.load(vector + d);
      const y = v128.load(vector + d, 16);
      s0 = madd(y, v128.load(r0 + d, 16), madd(x, v128.load(r0 + d), s0));
      s1 = madd(y, v128.load(r1 + d, 16), madd(x, v128.load(r1 + d), s1));
      s2 = madd(y, v128.load(r2 + d, 16), madd(x, v128.load(r2 + d), s2));
      s3 = madd(y, v128.load(r3 + d, 16), madd(x, v128.load(r3 + d), s3));
    }
    const s01 = f32x4.add(v128.shuffle<f32>(s0, s1, 0, 4, 1, 5), v128.shuffle<f32>(s0, s1, 2, 6, 3, 7));
    const s23 = f32x4.add(v128.shuffle<f32>(s2, s3, 0, 4, 1, 5), v128.shuffle<f32>(s2, s3, 2, 6, 3, 7));
    const sums = f32x4.add(v128.shuffle<f64>(s01, s23, 0, 2), v128.shuffle<f64>(s01, s23, 1, 3));
    v128.store(at(out, i), f32x4.mul(sums, f32x4.splat(scale)));
  }
}

/** `out += Σ weights[i] · row i`. */
function addWeighted(weights: usize, list: usize, offset: usize, count: i32, size: i32, out: usize): void {
  let d = 0;
  for (; d + 32 <= size; d += 32) {
    const to = at(out, d);
    const shift = at(offset, d);
    let s0 = v128.load(to);
    let s1 = v128.load(to, 16);
    let s2 = v128.load(to, 32);
    let s3 = v128.load(to, 48);
    let s4 = v128.load(to, 64);
    let s5 = v128.load(to, 80);
    let s6 = v128.load(to, 96);
    let s7 = v128.load(to, 112);
    for (let i = 0; i < count; i++) {
      const w = v128.load32_splat(at(weights, i));
      const row = load<usize>(at(list, i)) + shift;
      s0 = madd(w, v128.load(row), s0);
      s1 = madd(w, v128.load(row, 16), s1);
      s2 = madd(w, v128.load(row, 32), s2);
      s3 = madd(w, v128.load(row, 48), s3);
      s4 = madd(w, v128.load(row, 64), s4);
      s5 = madd(w, v128.load(row, 80), s5);
      s6 = madd(w, v128.load(row, 96), s6);
      s7 = madd(w, v128.load(row, 112), s7);
    }
    v128.store(to, s0);
    v128.store(to, s1, 16);
    v128.store(to, s2, 32);
    v128.store(to, s3, 48);
    v128.store(to, s4, 64);
    v128.store(to, s5, 80);
    v128.store(to, s6, 96);
    v128.store(to, s7, 112);
  }
  for (; d < size; d += 8) {
    const to = at(out, d);
    let s0 = v128.load(to);
    let s1 = v128.load(to, 16);
    for (let i = 0; i < count; i++) {
      const w = v128.load32_splat(at(weights, i));
      const row = at(load<usize>(at(list, i)) + offset, d);
      s0 = madd(w, v128.load(row), s0);
      s1 = madd(w, v128.load(row, 16), s1);
    }
    v128.store(to, s0);
    v128.store(to, s1, 16);
  }
}

/** One head of one query against the listed rows. */
export function attend(
  query: usize,
  list: usize,
  keyOffset: usize,
  valueOffset: usize,
  count: i32,
  size: i32,
  scores: usize,
  out: usize,
): void {
  dots(query, list, keyOffset, count, size, 1 / sqrt(<f32>size), scores);
  const top = largest(scores, count);
  let sums = f32x4.splat(0);
  for (let i = 0; i < count; i += 4) {
    const weights = exp(f32x4.sub(loadSome(at(scores, i), count - i, f32.MIN_SAFE_INTEGER), f32x4.splat(top)));
    v128.store(at(scores, i), weights);
    sums = f32x4.add(sums, weights);
  }
  const total = sumLanes(sums);
  clear(out, size);
  addWeighted(scores, list, valueOffset, count, size, out);
  for (let d = 0; d < size; d += 4) v128.store(at(out, d), f32x4.div(v128.load(at(out, d)), f32x4.splat(total)));
}
