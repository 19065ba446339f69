// Passes over a chunk of attention scores, `rows` by `columns`. They work on pairs of vectors, for the revectorizer.
import { at } from './vector';

/** Raises each number of `line` to the largest in its column. */
export function raiseTops(line: usize, scores: usize, rows: i32, columns: i32): void {
  for (let c = 0; c < columns; c += 8) {
    const to = at(line, c);
    let left = v128.load(to);
    let right = v128.load(to, 16);
    for (let i = 0; i < rows; i++) {
      const from = at(scores, i * columns + c);
      left = f32x4.pmax(left, v128.load(from));
      right = f32x4.pmax(right, v128.load(from, 16));
    }
    v128.store(to, right, 16);
    v128.store(to, left);
  }
}

/** Adds each row to `line`, in order. */
export function addRows(line: usize, scores: usize, rows: i32, columns: i32): void {
  for (let c = 0; c < columns; c += 8) {
    const to = at(line, c);
    let left = v128.load(to);
    let right = v128.load(to, 16);
    for (let i = 0; i < rows; i++) {
      const from = at(scores, i * columns + c);
      left = f32x4.add(left, v128.load(from));
      right = f32x4.add(right, v128.load(from, 16));
    }
    v128.store(to, right, 16);
    v128.store(to, left);
  }
}

export function subtractFromRows(scores: usize, line: usize, rows: i32, columns: i32): void {
  for (let c = 0; c < columns; c += 8) {
    const from = at(line, c);
    const lessLeft = v128.load(from);
    const lessRight = v128.load(from, 16);
    for (let i = 0; i < rows; i++) {
      const pair = at(scores, i * columns + c);
      const left = f32x4.sub(v128.load(pair), lessLeft);
      const right = f32x4.sub(v128.load(pair, 16), lessRight);
      v128.store(pair, right, 16);
      v128.store(pair, left);
    }
  }
}

/** `scores *= factors`, over `count` floats. */
export function multiply(scores: usize, factors: usize, count: i32): void {
  for (let i = 0; i < count; i += 8) {
    const pair = at(scores, i);
    const from = at(factors, i);
    const left = f32x4.mul(v128.load(from), v128.load(pair));
    const right = f32x4.mul(v128.load(from, 16), v128.load(pair, 16));
    v128.store(pair, right, 16);
    v128.store(pair, left);
  }
}
