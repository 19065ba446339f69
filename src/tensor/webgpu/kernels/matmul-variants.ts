/** Ways to share a matrix product among threads. Each is right for every shape; which is fast depends on the GPU. */
import { accessors, type Layout, type Operand, Tile } from './matmul-tile';
import { list, unroll } from './wgsl';

export interface Variant {
  threads: number;
  groups(m: number, n: number): number;
  code(layout: Layout): string;
}

function tileCount(m: number, n: number, side: number): number {
  return Math.ceil(m / side) * Math.ceil(n / side);
}

/** The corner of a tile, counting along the rows of `c`. */
function placeTile(index: string, side: number, [row, column] = ['row', 'column']): string {
  return `
    let across = (u.n + ${side - 1}u) / ${side}u;
    let ${row} = ${index} / across * ${side}u;
    let ${column} = ${index} % across * ${side}u;`;
}

/** Each thread works alone, with no workgroup memory and no barrier. Software adapters want huge tiles. */
function registerTiled(side: number, threads: number): Variant {
  const tile = new Tile(side);
  return {
    threads,
    groups: (m, n) => Math.ceil(tileCount(m, n, side) / threads),
    code: (layout) => `
      ${accessors(layout)}
      fn run(group: u32, thread: u32) {
        ${placeTile('(group * THREADS + thread)', side)}
        if (row >= u.m) { return; }
        ${tile.declare()}
        ${tile.multiply(layout, '0u', 1)}
        ${tile.scaleAndAddLora('0u', 1)}
        ${tile.store()}
      }`,
  };
}

/** For thin products, which have too few tiles to fill a GPU: sixteen lanes share k for each tile of 4 × 4. */
function laneSplit(): Variant {
  const [lanes, tiles] = [16, 4];
  const tile = new Tile(4);
  return {
    threads: lanes * tiles,
    groups: (m, n) => Math.ceil(tileCount(m, n, 4) / tiles),
    code: (layout) => `
      ${accessors(layout)}
      var<workgroup> parts: array<array<vec4f, THREADS>, 4>;
      fn run(group: u32, thread: u32) {
        // Neighbouring threads read neighbouring quads of b.
        let lane = ${layout.b.alongK ? `thread % ${lanes}u` : `thread / ${tiles}u`};
        let team = ${layout.b.alongK ? `thread / ${lanes}u` : `thread % ${tiles}u`};
        ${placeTile(`(group * ${tiles}u + team)`, 4)}
        ${tile.declare()}
        ${tile.multiply(layout, 'lane', lanes)}
        ${tile.scaleAndAddLora('lane', lanes)}
        ${unroll(4, (i) => `parts[${i}][team * ${lanes}u + lane] = sum${i}_0;`)}
        workgroupBarrier();
        if (lane >= 4u) { return; }
        var total = vec4f();
        for (var other = 0u; other < ${lanes}u; other++) { total += parts[lane][team * ${lanes}u + other]; }
        store(row + lane, column, total);
      }`,
  };
}

/**
 * The classic shape for a GPU. 8 × 8 threads copy a panel of each operand into workgroup memory, a block of 4 × 4
 * each, and then all sum from there. A panel has a line for each k, so a block that runs along k is transposed.
 */
function workgroupTiled(side: number): Variant {
  const tile = new Tile(side);
  const quads = side / 4; // A thread's, in a line of a panel.
  const line = 8 * quads;
  const depth = 256 / line;
  const fill = (name: string, { alongK }: Operand, first: string): string => `{
    let quad = ${alongK ? `thread / ${depth / 4}u` : `thread % ${line}u`};
    let step = 4u * (${alongK ? `thread % ${depth / 4}u` : `thread / ${line}u`});
    let outer = ${first} + 4u * quad;
    let block = ${
      alongK
        ? `transpose(mat4x4f(${list(4, (i) => `${name}Quad(outer + ${i}u, k + step)`)}))`
        : `mat4x4f(${list(4, (d) => `${name}Quad(k + step + ${d}u, outer)`)})`
    };
    let place = quad % ${quads}u * 8u + quad / ${quads}u; // So that neighbouring threads read neighbouring quads.
    ${unroll(4, (d) => `${name}Panel[(step + ${d}u) * ${line}u + place] = block[${d}];`)}
  }`;
  return {
    threads: 64,
    groups: (m, n) => tileCount(m, n, 8 * side),
    code: (layout) => `
      ${accessors(layout)}
      var<workgroup> aPanel: array<vec4f, 256>;
      var<workgroup> bPanel: array<vec4f, 256>;
      fn run(group: u32, thread: u32) {
        ${placeTile('group', 8 * side, ['firstRow', 'firstColumn'])}
        let row = firstRow + thread / 8u * ${side}u;
        let column = firstColumn + thread % 8u * ${side}u;
        ${tile.declare()}
        for (var k = 0u; k < u.k; k += ${depth}u) {
          ${fill('a', layout.a, 'firstRow')}
          ${fill('b', layout.b, 'firstColumn')}
          workgroupBarrier();
          for (var step = 0u; step < min(${depth}u, u.k - k); step++) {
            ${unroll(quads, (q) => `let left${q} = aPanel[step * ${line}u + ${8 * q}u + thread / 8u];`)}
            ${tile.addOuter(
              (i) => `left${i >> 2}[${i & 3}]`,
              (q) => `bPanel[step * ${line}u + ${8 * q}u + thread % 8u]`,
            )}
          }
          workgroupBarrier();
        }
        ${tile.scaleAndAddLora('0u', 1)}
        ${tile.store()}
      }`,
  };
}

export const VARIANTS = {
  workgroup8: workgroupTiled(8),
  workgroup4: workgroupTiled(4),
  register16: registerTiled(16, 8),
  register8: registerTiled(8, 64),
  register4: registerTiled(4, 64),
  lanes: laneSplit(),
} satisfies Record<string, Variant>;

export type VariantName = keyof typeof VARIANTS;
