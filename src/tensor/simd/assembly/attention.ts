// Tree-masked attention and its gradient, for a span of rows and one key head at a time. The span's queries, of all the
// heads that share the key head, are the columns of its scores, head by head. The keys that any of them sees are the rows.

import { exponentiate } from './exp';
import { addWeightedRows, rowsTimes } from './listed';
import { addRows, multiply, raiseTops, subtractFromRows } from './scores';
import { at, clear, copyScaled, dot, opaque } from './vector';

/** As in kernels.ts. */
const SPAN: i32 = 16;
/** Keys taken at once, so that they and their scores stay in the first-level cache. */
const CHUNK: i32 = 32;
/** The bits of −3e38, the score of a key that is not seen. */
const LOWEST: i32 = 0xff61b1e6;

/** Lists the first row's ancestors and then the span, and gives how many. The last is repeated up to a multiple of 4. */
function listSeen(first: i32, rows: i32, subtreeEnd: usize, list: usize): i32 {
  const last = min(first + SPAN, rows) - 1;
  let count = 0;
  for (let j = 0; j <= last; ) {
    const end = load<i32>(at(subtreeEnd, j));
    if (end > first) store<i32>(at(list, count++), j);
    j = end > first ? j + 1 : end;
  }
  v128.store(at(list, count), i32x4.splat(last));
  return count;
}

/** Which of the four columns from `column` on see the row `key`, whose subtree ends at `end`. */
function sees(first: i32, column: i32, key: i32, end: i32): v128 {
  const row = i32x4.add(i32x4.splat(first + (column & (SPAN - 1))), i32x4(0, 1, 2, 3));
  return v128.and(i32x4.ge_s(row, i32x4.splat(key)), i32x4.lt_s(row, i32x4.splat(end)));
}

/** Puts `fill` into the columns that do not see `key`. All of them see most keys, which are the span's ancestors. */
function hideUnseen(line: usize, columns: i32, first: i32, key: i32, end: i32, fill: v128): void {
  if (key <= first && end >= first + SPAN) return;
  for (let c = 0; c < columns; c += 4) {
    v128.store(at(line, c), v128.bitselect(v128.load(at(line, c)), fill, sees(first, c, key, end)));
  }
}

/** Copies the span's vectors, scaled, into `columns × size` at `straight` and into its transpose at `turned`. */
function takeSpan(
  from: usize,
  width: i32,
  live: i32,
  columns: i32,
  size: i32,
  scale: f32,
  straight: usize,
  turned: usize,
): void {
  for (let column = 0; column < columns; column++) {
    const row = column & (SPAN - 1);
    const source = at(from, row * width + (column / SPAN) * size);
    for (let d = 0; d < size; d += 4) {
      const value = row < live ? f32x4.mul(v128.load(at(source, d)), f32x4.splat(scale)) : f32x4.splat(0);
      v128.store(at(straight, column * size + d), value);
      v128.store32_lane(at(turned, d * columns + column), value, 0);
      v128.store32_lane(at(turned, (d + 1) * columns + column), value, 1);
      v128.store32_lane(at(turned, (d + 2) * columns + column), value, 2);
      v128.store32_lane(at(turned, (d + 3) * columns + column), value, 3);
    }
  }
}

export function attention(
  task: i32,
  scratch: usize,
  rows: i32,
  queries: i32,
  keys: i32,
  size: i32,
  qkv: usize,
  subtreeEnd: usize,
  out: usize,
  logSums: usize,
  wide: bool,
): void {
  const width = (queries + 2 * keys) * size;
  const columns = SPAN * (queries / keys);
  const firstHead = (task % keys) * (queries / keys);
  const keysAt = at(qkv, (queries + (task % keys)) * size);
  const first = (task / keys) * SPAN;
  const live = min(SPAN, rows - first);
  const turned = scratch;
  const sums = at(turned, columns * size);
  const tops = at(sums, columns * size);
  const totals = at(tops, columns);
  const scores = at(totals, columns);
  const list = at(scores, (rows + 4) * columns);

  const count = listSeen(first, rows, subtreeEnd, list);
  takeSpan(at(qkv, first * width + firstHead * size), width, live, columns, size, 1 / sqrt(<f32>size), sums, turned);
  const lowest = opaque(LOWEST, rows);
  for (let c = 0; c < columns; c += 4) v128.store(at(tops, c), lowest);
  for (let done = 0; done < count; done += CHUNK) {
    const some = min(CHUNK, count - done);
    const chunk = at(scores, done * columns);
    rowsTimes(
      keysAt,
      at(0, width),
      at(list, done),
      turned,
      chunk,
      at(0, columns),
      0,
      (some + 3) & ~3,
      size,
      columns,
      false,
      wide,
    );
    for (let i = 0; i < some; i++) {
      const key = load<i32>(at(list, done + i));
      hideUnseen(at(chunk, i * columns), columns, first, key, load<i32>(at(subtreeEnd, key)), lowest);
    }
    raiseTops(tops, chunk, some, columns);
  }
  clear(sums, columns * size);
  clear(totals, columns);
  for (let done = 0; done < count; done += CHUNK) {
    const some = min(CHUNK, count - done);
    const weights = at(scores, done * columns);
    subtractFromRows(weights, tops, some, columns);
    exponentiate(weights, some * columns, 0);
    addRows(totals, weights, some, columns);
    addWeightedRows(weights, at(keysAt, keys * size), at(0, width), at(list, done), sums, some, columns, size, wide);
  }
  for (let c = 0; c < columns; c++) {
    if ((c & (SPAN - 1)) >= live) continue;
    const index = (first + (c & (SPAN - 1))) * queries + firstHead + c / SPAN;
    const total = load<f32>(at(totals, c));
    copyScaled(at(sums, c * size), at(out, index * size), size, 1 / total);
    store<f32>(at(logSums, index), load<f32>(at(tops, c)) + Mathf.log(total));
  }
}

/**
 * Writes the queries' gradient. A task takes every `parts`th span of one key head, and sums the gradient of keys and
 * values in a share of its own, so that no two tasks add to the same number. `shares` is [parts, keys, rows, 2, size].
 */
export function attentionGrad(
  task: i32,
  scratch: usize,
  parts: i32,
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
  shares: usize,
  wide: bool,
): void {
  const width = (queries + 2 * keys) * size;
  const pitch = at(0, width);
  const columns = SPAN * (queries / keys);
  const scorePitch = at(0, columns);
  const firstHead = (task % keys) * (queries / keys);
  const keysAt = at(qkv, (queries + (task % keys)) * size);
  const scale: f32 = 1 / sqrt(<f32>size);
  const share = at(shares, task * rows * 2 * size);
  const sharePitch = at(0, 2 * size);
  const query = scratch;
  const queryTurned = at(query, columns * size);
  const slope = at(queryTurned, columns * size);
  const slopeTurned = at(slope, columns * size);
  const dQuery = at(slopeTurned, columns * size);
  const ownLogSums = at(dQuery, columns * size);
  const deltas = at(ownLogSums, columns);
  const weights = at(deltas, columns);
  const dScores = at(weights, CHUNK * columns);
  const list = at(dScores, CHUNK * columns);

  clear(share, rows * 2 * size);
  for (let first = (task / keys) * SPAN; first < rows; first += parts * SPAN) {
    const live = min(SPAN, rows - first);
    const count = listSeen(first, rows, subtreeEnd, list);
    takeSpan(at(qkv, first * width + firstHead * size), width, live, columns, size, scale, query, queryTurned);
    takeSpan(
      at(dOut, (first * queries + firstHead) * size),
      queries * size,
      live,
      columns,
      size,
      1,
      slope,
      slopeTurned,
    );
    for (let c = 0; c < columns; c++) {
      const index = (first + min(c & (SPAN - 1), live - 1)) * queries + firstHead + c / SPAN;
      store<f32>(at(ownLogSums, c), load<f32>(at(logSums, index)));
      store<f32>(at(deltas, c), dot(at(out, index * size), at(slope, c * size), size));
    }
    clear(dQuery, columns * size);
    for (let done = 0; done < count; done += CHUNK) {
      const some = (min(CHUNK, count - done) + 3) & ~3;
      const listed = at(list, done);
      rowsTimes(keysAt, pitch, listed, queryTurned, weights, scorePitch, 0, some, size, columns, false, wide);
      rowsTimes(
        at(keysAt, keys * size),
        pitch,
        listed,
        slopeTurned,
        dScores,
        scorePitch,
        0,
        some,
        size,
        columns,
        false,
        wide,
      );
      subtractFromRows(weights, ownLogSums, some, columns);
      exponentiate(weights, some * columns, 0);
      for (let i = 0; i < some; i++) {
        const key = load<i32>(at(listed, i));
        const end = done + i < count ? load<i32>(at(subtreeEnd, key)) : 0;
        hideUnseen(at(weights, i * columns), columns, first, key, end, f32x4.splat(0));
      }
      subtractFromRows(dScores, deltas, some, columns);
      multiply(dScores, weights, some * columns);
      addWeightedRows(dScores, keysAt, pitch, listed, dQuery, some, columns, size, wide);
      rowsTimes(dScores, scorePitch, 0, query, share, sharePitch, listed, some, columns, size, true, wide);
      rowsTimes(weights, scorePitch, 0, slope, at(share, size), sharePitch, listed, some, columns, size, true, wide);
    }
    for (let c = 0; c < columns; c++) {
      const row = c & (SPAN - 1);
      const to = at(dQkv, (first + row) * width + (firstHead + c / SPAN) * size);
      if (row < live) copyScaled(at(dQuery, c * size), to, size, scale);
    }
  }
}

/** Writes the gradient of keys and values, as the sum of the shares in their order. */
export function joinShares(
  task: i32,
  _scratch: usize,
  span: i32,
  rows: i32,
  parts: i32,
  queries: i32,
  keys: i32,
  size: i32,
  shares: usize,
  dQkv: usize,
): void {
  for (let row = task * span; row < min((task + 1) * span, rows); row++) {
    for (let head = 0; head < 2 * keys; head++) {
      const from = at(shares, (((head % keys) * rows + row) * 2 + head / keys) * size);
      const to = at(dQkv, (row * (queries + 2 * keys) + queries + head) * size);
      for (let d = 0; d < size; d += 4) {
        let sum = v128.load(at(from, d));
        for (let part = 1; part < parts; part++)
          sum = f32x4.add(sum, v128.load(at(from, part * keys * rows * 2 * size + d)));
        v128.store(at(to, d), sum);
      }
    }
  }
}
