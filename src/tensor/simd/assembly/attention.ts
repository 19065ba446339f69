// Tree-masked attention and its gradient. A task is a span of rows for one key head. The gradient takes two passes,
// one by query and one by key, so that no two tasks add to the same number.
import { addWeighted, attend, clear, dots } from './attend';
import { at, dot, exp } from './vector';

/** Lists the rows that `row` sees, leaping over each subtree that ended before it. Returns how many. */
function listAncestors(row: i32, subtreeEnd: usize, qkv: usize, width: i32, list: usize): i32 {
  let count = 0;
  for (let j = 0; j <= row; ) {
    const end = load<i32>(at(subtreeEnd, j));
    if (end > row) store<usize>(at(list, count++), at(qkv, j * width));
    j = end > row ? j + 1 : end;
  }
  return count;
}

/** Scratch array number `index`, each with room for one value a row. */
function lane(scratch: usize, index: i32, rows: i32): usize {
  return at(scratch, index * ((rows + 7) & ~3));
}

export function attention(
  task: i32,
  scratch: usize,
  span: i32,
  rows: i32,
  queries: i32,
  keys: i32,
  size: i32,
  qkv: usize,
  subtreeEnd: usize,
  out: usize,
  logSums: usize,
): void {
  const width = (queries + 2 * keys) * size;
  const group = queries / keys;
  const key = task % keys;
  const keyOffset = at(0, (queries + key) * size);
  const valueOffset = at(keyOffset, keys * size);
  const first = (task / keys) * span;
  for (let row = first; row < min(first + span, rows); row++) {
    const count = listAncestors(row, subtreeEnd, qkv, width, scratch);
    for (let head = key * group; head < (key + 1) * group; head++) {
      const query = at(qkv, row * width + head * size);
      const to = at(out, (row * queries + head) * size);
      const logSum = attend(query, scratch, keyOffset, valueOffset, count, size, lane(scratch, 1, rows), to);
      store<f32>(at(logSums, row * queries + head), logSum);
    }
  }
}

/** Writes the queries' gradient, and `out · dOut` to `deltas` for the second pass. */
export function attentionGradQueries(
  task: i32,
  scratch: usize,
  span: i32,
  rows: i32,
  queries: i32,
  keys: i32,
  size: i32,
  qkv: usize,
  subtreeEnd: usize,
  out: usize,
  logSums: usize,
  dOut: usize,
  dQkv: usize,
  deltas: usize,
): void {
  const width = (queries + 2 * keys) * size;
  const group = queries / keys;
  const key = task % keys;
  const keyOffset = at(0, (queries + key) * size);
  const scale: f32 = 1 / sqrt(<f32>size);
  const scores = lane(scratch, 1, rows);
  const slopes = lane(scratch, 2, rows);
  const first = (task / keys) * span;
  for (let row = first; row < min(first + span, rows); row++) {
    const count = listAncestors(row, subtreeEnd, qkv, width, scratch);
    for (let head = key * group; head < (key + 1) * group; head++) {
      const index = row * queries + head;
      const delta = dot(at(out, index * size), at(dOut, index * size), size) * scale;
      store<f32>(at(deltas, index), delta);
      dots(at(qkv, row * width + head * size), scratch, keyOffset, count, size, scale, scores);
      dots(at(dOut, index * size), scratch, at(keyOffset, keys * size), count, size, scale, slopes);
      const logSum = v128.load32_splat(at(logSums, index));
      for (let i = 0; i < count; i += 4) {
        const weights = exp(f32x4.sub(v128.load(at(scores, i)), logSum));
        v128.store(at(slopes, i), f32x4.mul(weights, f32x4.sub(v128.load(at(slopes, i)), f32x4.splat(delta))));
      }
      const to = at(dQkv, row * width + head * size);
      clear(to, size);
      addWeighted(slopes, scratch, keyOffset, count, size, to);
    }
  }
}

/** Writes the gradient of keys and values. The rows that see a key are those of its subtree. */
export function attentionGradKeys(
  task: i32,
  scratch: usize,
  span: i32,
  rows: i32,
  queries: i32,
  keys: i32,
  size: i32,
  qkv: usize,
  subtreeEnd: usize,
  logSums: usize,
  dOut: usize,
  dQkv: usize,
  deltas: usize,
): void {
  const width = (queries + 2 * keys) * size;
  const group = queries / keys;
  const key = task % keys;
  const scale: f32 = 1 / sqrt(<f32>size);
  const queryList = lane(scratch, 0, rows);
  const dOutList = lane(scratch, 1, rows);
  const rowLogSums = lane(scratch, 2, rows);
  const rowDeltas = lane(scratch, 3, rows);
  const scores = lane(scratch, 4, rows);
  const slopes = lane(scratch, 5, rows);
  const first = (task / keys) * span;
  const last = min(first + span, rows);
  let reach = 0;
  for (let row = first; row < last; row++) reach = max(reach, load<i32>(at(subtreeEnd, row)));
  for (let head = key * group; head < (key + 1) * group; head++) {
    for (let i = first; i < reach; i++) {
      store<usize>(at(queryList, i), at(qkv, i * width + head * size));
      store<usize>(at(dOutList, i), at(dOut, (i * queries + head) * size));
      store<f32>(at(rowLogSums, i), load<f32>(at(logSums, i * queries + head)));
      store<f32>(at(rowDeltas, i), load<f32>(at(deltas, i * queries + head)));
    }
    for (let row = first; row < last; row++) {
      const count = load<i32>(at(subtreeEnd, row)) - row;
      const keyAt = row * width + (queries + key) * size;
      const valueAt = keyAt + keys * size;
      dots(at(qkv, keyAt), at(queryList, row), 0, count, size, scale, scores);
      dots(at(qkv, valueAt), at(dOutList, row), 0, count, size, scale, slopes);
      for (let i = 0; i < count; i += 4) {
        const weights = exp(f32x4.sub(v128.load(at(scores, i)), v128.load(at(rowLogSums, row + i))));
        v128.store(at(scores, i), weights);
        const slope = f32x4.sub(v128.load(at(slopes, i)), v128.load(at(rowDeltas, row + i)));
        v128.store(at(slopes, i), f32x4.mul(weights, slope));
      }
      if (head === key * group) {
        clear(at(dQkv, keyAt), size);
        clear(at(dQkv, valueAt), size);
      }
      addWeighted(slopes, at(queryList, row), 0, count, size, at(dQkv, keyAt));
      addWeighted(scores, at(dOutList, row), 0, count, size, at(dQkv, valueAt));
    }
  }
}
