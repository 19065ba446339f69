// Kernels that treat each row alone. A task is a span of rows.

import { exp } from './exp';
import { INT8, loadFourQuantised } from './quantised';
import { at, loadFour, madd, storeSome } from './vector';

export function gatherRows(
  task: i32,
  _scratch: usize,
  span: i32,
  rows: i32,
  width: i32,
  table: usize,
  format: i32,
  firstRow: i32,
  tableRows: i32,
  ids: usize,
  out: usize,
): void {
  for (let row = task * span; row < min((task + 1) * span, rows); row++) {
    const id = load<i32>(at(ids, row)) - firstRow;
    if (id < 0 || id >= tableRows) continue;
    for (let d = 0; d < width; d += 4) {
      const index = id * width + d;
      const four = format >= INT8 ? loadFourQuantised(table, index, format) : loadFour(table, index, format);
      storeSome(at(out, row * width + d), four, width - d);
    }
  }
}

export function sumRows(
  task: i32,
  _scratch: usize,
  span: i32,
  rows: i32,
  width: i32,
  source: usize,
  order: usize,
  starts: usize,
  out: usize,
): void {
  for (let row = task * span; row < min((task + 1) * span, rows); row++) {
    for (let d = 0; d < width; d += 4) {
      let sum = f32x4.splat(0);
      for (let entry = load<i32>(at(starts, row)); entry < load<i32>(at(starts, row + 1)); entry++) {
        sum = f32x4.add(sum, v128.load(at(source, load<i32>(at(order, entry)) * width + d)));
      }
      storeSome(at(out, row * width + d), sum, width - d);
    }
  }
}

export function rope(
  task: i32,
  _scratch: usize,
  span: i32,
  rows: i32,
  queries: i32,
  keys: i32,
  size: i32,
  qkv: usize,
  positions: usize,
  angles: usize,
  direction: f32,
  out: usize,
): void {
  const half = size >> 1;
  const turned = (queries + keys) * size;
  for (let row = task * span; row < min((task + 1) * span, rows); row++) {
    const angle = at(angles, load<i32>(at(positions, row)) * size);
    const start = row * (turned + keys * size);
    for (let head = start; head < start + turned; head += size) {
      for (let d = 0; d < half; d += 4) {
        const cos = v128.load(at(angle, d));
        const sin = f32x4.mul(v128.load(at(angle, half + d)), f32x4.splat(direction));
        const x = v128.load(at(qkv, head + d));
        const y = v128.load(at(qkv, head + half + d));
        v128.store(at(out, head + d), f32x4.sub(f32x4.mul(x, cos), f32x4.mul(y, sin)));
        v128.store(at(out, head + half + d), madd(x, sin, f32x4.mul(y, cos)));
      }
    }
    for (let d = start + turned; d < start + turned + keys * size; d += 4)
      v128.store(at(out, d), v128.load(at(qkv, d)));
  }
}

function sigmoid(x: v128): v128 {
  return f32x4.div(f32x4.splat(1), f32x4.add(f32x4.splat(1), exp(f32x4.pmin(f32x4.neg(x), f32x4.splat(40)))));
}

export function swiglu(task: i32, _scratch: usize, span: i32, rows: i32, inner: i32, x: usize, out: usize): void {
  for (let row = task * span; row < min((task + 1) * span, rows); row++) {
    for (let d = 0; d < inner; d += 4) {
      const gate = v128.load(at(x, 2 * row * inner + d));
      const up = v128.load(at(x, (2 * row + 1) * inner + d));
      v128.store(at(out, row * inner + d), f32x4.mul(f32x4.mul(gate, sigmoid(gate)), up));
    }
  }
}

export function swigluGrad(
  task: i32,
  _scratch: usize,
  span: i32,
  rows: i32,
  inner: i32,
  x: usize,
  dy: usize,
  dx: usize,
): void {
  for (let row = task * span; row < min((task + 1) * span, rows); row++) {
    for (let d = 0; d < inner; d += 4) {
      const gateAt = 2 * row * inner + d;
      const gate = v128.load(at(x, gateAt));
      const up = v128.load(at(x, gateAt + inner));
      const slope = v128.load(at(dy, row * inner + d));
      const open = sigmoid(gate);
      const silu = f32x4.mul(gate, open);
      const siluSlope = madd(silu, f32x4.sub(f32x4.splat(1), open), open);
      v128.store(at(dx, gateAt), f32x4.mul(f32x4.mul(slope, up), siluSlope));
      v128.store(at(dx, gateAt + inner), f32x4.mul(slope, silu));
    }
  }
}
