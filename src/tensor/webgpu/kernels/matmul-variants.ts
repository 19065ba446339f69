/** Ways to share a matrix product among threads. Each is right for every shape; which is fast depends on the GPU. */
import { panelTiled } from './matmul-panels';
import { accessors, type Layout, type Operand, Strip, Tile, type Variant } from './matmul-tile';
import { list, unroll } from './wgsl';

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
    rows: side,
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

/**
 * For thin products, which have too few tiles to fill a GPU: sixteen lanes share k for each tile of 4 × 4. With
 * `subgroups`, lanes of one subgroup add their sums by shuffles, and need no barrier if that is all of them.
 */
function laneSplit(subgroups: boolean): Variant {
  const [lanes, tiles] = [16, 4];
  const tile = new Tile(4);
  const shuffles = (laneStep: number): string => `
    for (; joined < ${lanes}u && joined * ${laneStep}u < subgroupSize; joined *= 2u) {
      ${unroll(4, (i) => `sum${i}_0 += subgroupShuffleXor(sum${i}_0, joined * ${laneStep}u);`)}
    }
    if (joined == ${lanes}u) {
      if (lane < 4u) { store(row + lane, column, mat4x4f(${list(4, (i) => `sum${i}_0`)})[lane]); }
      return;
    }`;
  return {
    subgroups,
    threads: lanes * tiles,
    rows: 4,
    groups: (m, n) => Math.ceil(tileCount(m, n, 4) / tiles),
    code: (layout) => `
      ${accessors(layout)}
      var<workgroup> parts: array<array<vec4f, THREADS>, 4>;
      fn run(group: u32, thread: u32${subgroups ? ', subgroupSize: u32' : ''}) {
        // Neighbouring threads read neighbouring quads of b.
        let lane = ${layout.b.alongK ? `thread % ${lanes}u` : `thread / ${tiles}u`};
        let team = ${layout.b.alongK ? `thread / ${lanes}u` : `thread % ${tiles}u`};
        ${placeTile(`(group * ${tiles}u + team)`, 4)}
        ${tile.declare()}
        ${tile.multiply(layout, 'lane', lanes)}
        ${tile.scaleAndAddLora('lane', lanes)}
        var joined = 1u; // Each run of so many lanes holds one sum.
        ${subgroups ? shuffles(layout.b.alongK ? 1 : tiles) : ''}
        ${unroll(4, (i) => `parts[${i}][team * ${lanes}u + lane] = sum${i}_0;`)}
        workgroupBarrier();
        if (lane >= 4u) { return; }
        var total = vec4f();
        for (var other = 0u; other < ${lanes}u; other += joined) { total += parts[lane][team * ${lanes}u + other]; }
        store(row + lane, column, total);
      }`,
  };
}

/**
 * Register tiles in teams of four, the smallest subgroup. A team's tiles lie side by side and so need the same rows of
 * `a`: each thread reads a quarter of them and shuffles it to the others, with no workgroup memory and no barrier.
 */
function subgroupTiled(side: number): Variant {
  const tile = new Tile(side);
  const [threads, span] = [64, 4 * side];
  const code = (layout: Layout): string => {
    const [left, right] = [new Strip('a', layout.a, side), new Strip('b', layout.b, side)];
    return `
      ${accessors(layout)}
      fn run(group: u32, thread: u32, subgroupSize: u32) {
        let lane = thread % 4u;
        let team = (group * THREADS + thread) / 4u;
        let across = (u.n + ${span - 1}u) / ${span}u;
        let row = team / across * ${side}u;
        let column = team % across * ${span}u + lane * ${side}u;
        ${tile.declare()}
        ${left.place('row')}
        ${right.place('column')}
        for (var k = 0u; k < u.k; k += 16u) {
          ${left.load('k + 4u * lane', true)}
          for (var turn = 0u; turn < 4u && k + 4u * turn < u.k; turn++) {
            ${left.borrow('thread % subgroupSize - lane + turn')}
            ${right.load('k + 4u * turn', false)}
            ${tile.addLoaded(left, right)}
          }
        }
        ${tile.scaleAndAddLora('0u', 1)}
        ${tile.store()}
      }`;
  };
  const groups = (m: number, n: number): number => Math.ceil((4 * Math.ceil(m / side) * Math.ceil(n / span)) / threads);
  return { subgroups: true, threads, rows: side, groups, code };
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
  return { threads: 64, rows: 8 * side, groups: (m, n) => tileCount(m, n, 8 * side), code };
}

export const VARIANTS = {
  workgroup8: workgroupTiled(8),
  workgroup4: workgroupTiled(4),
  register16: registerTiled(16, 8),
  register8: registerTiled(8, 64),
  register4: registerTiled(4, 64),
  lanes: laneSplit(false),
  subgroupLanes: laneSplit(true),
  subgroup8: subgroupTiled(8),
  padded64: panelTiled({ rows: 64, columns: 64, side: 8, depth: 16 }),
  padded128: panelTiled({ rows: 128, columns: 64, side: 8, depth: 16 }),
  sliced8: panelTiled({ rows: 8, columns: 16, side: 4, depth: 128, slices: 16 }),
  sliced32: panelTiled({ rows: 32, columns: 16, side: 4, depth: 64, slices: 8 }),
  split32: panelTiled({ rows: 32, columns: 64, side: 4, depth: 32, split: true }),
  split64: panelTiled({ rows: 64, columns: 64, side: 4, depth: 16, split: true }),
} satisfies Record<string, Variant>;

export type VariantName = keyof typeof VARIANTS;
