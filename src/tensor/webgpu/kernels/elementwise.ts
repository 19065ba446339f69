/** The kernels in which each thread makes one or two numbers by itself. */
import type { Tensor } from '@tensorflow/tfjs';
import { isQuantised } from '../../quantise';
import type { Launcher } from '../launch';
import type { RowMaker } from './projected';
import { type ArgsOf, launchElements, list, qkvWidth, quantisedQuad, widen } from './wgsl';

function rowWidth(tensor: Tensor): number {
  return tensor.size / tensor.shape[0];
}

export function gatherRows(launcher: Launcher, args: ArgsOf<'gatherRows'>): void {
  const { table, format, firstRow, tableRows, ids, out } = args;
  const width = rowWidth(out);
  const packed = format !== 'f32';
  const number = isQuantised(format) ? 'quad(at / 4u)[at % 4u]' : 'widen(table[at / 2u])[at % 2u]';
  launchElements(launcher, {
    name: `gatherRows ${format}`,
    count: out.size,
    reads: { table: [table, 'u32'], ids: [ids, 'u32'] },
    writes: { out: [out, packed ? 'f32' : 'u32'] },
    integers: { width, firstRow, tableRows },
    helpers:
      widen(format) + (isQuantised(format) ? `fn quad(at: u32) -> vec4f { ${quantisedQuad('table', format)} }` : ''),
    body: `
      let row = ids[i / u.width] - u.firstRow; // An id before the table wraps round to a huge row.
      if (row >= u.tableRows) { return; }
      let at = row * u.width + i % u.width;
      out[i] = ${packed ? number : 'table[at]'};`,
  });
}

export function sumRows(launcher: Launcher, { source, order, starts, out }: ArgsOf<'sumRows'>): void {
  launchElements(launcher, {
    name: 'sumRows',
    count: out.size,
    reads: { source: [source, 'f32'], order: [order, 'u32'], starts: [starts, 'u32'] },
    writes: { out: [out, 'f32'] },
    integers: { width: rowWidth(out) },
    body: `
      let row = i / u.width;
      var total = 0.0;
      for (var e = starts[row]; e < starts[row + 1u]; e++) { total += source[order[e] * u.width + i % u.width]; }
      out[i] = total;`,
  });
}

export function rope(launcher: Launcher, { qkv, heads, positions, angles, inverse, out }: ArgsOf<'rope'>): void {
  launchElements(launcher, {
    name: 'rope',
    count: qkv.size / 2,
    reads: { qkv: [qkv, 'f32'], positions: [positions, 'u32'], angles: [angles, 'f32'] },
    writes: { out: [out, 'f32'] },
    integers: { pairs: heads.size / 2, heads: qkvWidth(heads) / heads.size, turned: heads.query + heads.keyValue },
    floats: { direction: inverse ? -1 : 1 },
    body: `
      let head = i / u.pairs;
      let d = i % u.pairs;
      let at = head * 2u * u.pairs + d;
      var pair = vec2f(qkv[at], qkv[at + u.pairs]);
      if (head % u.heads < u.turned) {
        let angle = positions[head / u.heads] * 2u * u.pairs + d;
        pair = angles[angle] * pair + u.direction * angles[angle + u.pairs] * vec2f(-pair.y, pair.x);
      }
      out[at] = pair.x;
      out[at + u.pairs] = pair.y;`,
  });
}

const SIGMOID = `
  fn sigmoid(x: f32) -> f32 {
    let small = exp(-abs(x)); // Never overflows.
    return select(small, 1.0, x >= 0.0) / (1.0 + small);
  }`;

export function swiglu(launcher: Launcher, { x, out }: ArgsOf<'swiglu'>): void {
  launchElements(launcher, {
    name: 'swiglu',
    count: out.size,
    reads: { x: [x, 'f32'] },
    writes: { out: [out, 'f32'] },
    integers: { width: rowWidth(out) },
    helpers: SIGMOID,
    body: `
      let at = i + i / u.width * u.width;
      out[i] = x[at] * sigmoid(x[at]) * x[at + u.width];`,
  });
}

export function gatedRows(x: Tensor): RowMaker {
  return {
    name: 'swiglu',
    reads: { x: [x, 'vec4f'] },
    helpers: () => `
      ${SIGMOID}
      fn silu(gate: vec4f) -> vec4f { return gate * vec4f(${list(4, (i) => `sigmoid(gate[${i}])`)}); }`,
    value: 'silu(x[2u * row * u.quads + quad]) * x[(2u * row + 1u) * u.quads + quad]',
  };
}

export function swigluGrad(launcher: Launcher, { x, dy, dx }: ArgsOf<'swigluGrad'>): void {
  launchElements(launcher, {
    name: 'swigluGrad',
    count: dy.size,
    reads: { x: [x, 'f32'], dy: [dy, 'f32'] },
    writes: { dx: [dx, 'f32'] },
    integers: { width: rowWidth(dy) },
    helpers: SIGMOID,
    body: `
      let at = i + i / u.width * u.width;
      let gate = x[at];
      let s = sigmoid(gate);
      dx[at] = dy[i] * x[at + u.width] * s * (1.0 + gate * (1.0 - s));
      dx[at + u.width] = dy[i] * gate * s;`,
  });
}

export function copy(launcher: Launcher, args: ArgsOf<'copy'>): void {
  const { source, sourceOffset, target, targetOffset, count, accumulate } = args;
  const type = accumulate ? 'f32' : 'u32'; // A plain copy keeps every bit.
  launchElements(launcher, {
    name: accumulate ? 'add' : 'copy',
    count,
    reads: { source: [source, type] },
    writes: { destination: [target, type] },
    integers: { sourceOffset, targetOffset },
    body: `destination[u.targetOffset + i] ${accumulate ? '+=' : '='} source[u.sourceOffset + i];`,
  });
}
