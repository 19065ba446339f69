/** Ways to share a matrix product among threads. Each is right for every shape; which is fast depends on the GPU. */
import { accessors, type Layout, type Operand, Strip, Tile } from './matmul-tile';
import { unroll } from './wgsl';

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
  const copier = (name: 'a' | 'b', operand: Operand, first: string): { place: string; copy: string } => {
    const strip = new Strip(name, operand, 4);
    // Neighbouring threads read neighbouring quads, here from memory and later from the panel.
    const [quad, step] = operand.alongK
      ? [`(thread / ${depth / 4}u)`, `(thread % ${depth / 4}u * 4u)`]
      : [`(thread % ${line}u)`, `(thread / ${line}u * 4u)`];
    const slot = `${step} * ${line}u + ${quad} % ${quads}u * 8u + ${quad} / ${quads}u`;
    return {
      place: strip.place(`${first} + 4u * ${quad}`),
      copy: `
        ${strip.load(`k + ${step}`, name === 'a')}
        ${unroll(4, (d) => `${name}Panel[${slot} + ${d * line}u] = ${strip.quad(0, d)};`)}`,
    };
  };
  const code = (layout: Layout): string => {
    const [a, b] = [copier('a', layout.a, 'firstRow'), copier('b', layout.b, 'firstColumn')];
    return `
      ${accessors(layout)}
      var<workgroup> aPanel: array<vec4f, 256>;
      var<workgroup> bPanel: array<vec4f, 256>;
      fn run(group: u32, thread: u32) {
        ${placeTile('group', 8 * side, ['firstRow', 'firstColumn'])}
        let row = firstRow + thread / 8u * ${side}u;
        let column = firstColumn + thread % 8u * ${side}u;
        ${a.place}
        ${b.place}
        ${tile.declare()}
        for (var k = 0u; k < u.k; k += ${depth}u) {
          ${a.copy}
          ${b.copy}
          workgroupBarrier();
          for (var step = 0u; step < ${depth}u; step++) {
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
      }`;
  };
  return { threads: 64, groups: (m, n) => tileCount(m, n, 8 * side), code };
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
