/**
 * The WGSL that all matmul variants share: reading the operands, and one thread's square tile of sums.
 *
 * A thread's tile starts at (`row`, `column`), and `sum{i}_{q}` is quad q of its row i. Reads past the edge of a
 * matrix give its last numbers again. Past m or n the results are never stored, and past k those of `a` are zeroed.
 */
import type { Format } from '../../kernels';
import { isQuantised } from '../../quantise';
import { list, quantisedQuad, unroll, widen } from './wgsl';

export interface Operand {
  /** Whether the numbers that lie side by side in memory run along k. */
  alongK: boolean;
  /** Whether every quad is whole and aligned, and so can be read as one. */
  quads: boolean;
  format: Format;
}

export interface Layout {
  a: Operand;
  b: Operand;
  cInQuads: boolean;
  /** Whether LoRA's `low` and `up` are read four steps of the rank at a time. */
  loraInQuads: boolean;
}

/** A way to share a matrix product among threads. */
export interface Variant {
  /**
   * It needs that feature, and works with any size of subgroup. It takes a subgroup to be a run of neighbouring threads,
   * which WebGPU does not promise; where that fails, the check of known answers puts another variant in its place.
   */
  subgroups?: boolean;
  /** It can read LoRA in quads. */
  loraInQuads?: boolean;
  threads: number;
  /** How many rows of a wide product share one reading of `b` by a workgroup. */
  rows: number;
  /** For each span of k. */
  groups(m: number, n: number): number;
  /** Where several workgroups may share a tile: how much of k each takes, and a shape that holds all their sums. */
  split?: { span(m: number, n: number, k: number): number; shape: readonly number[] };
  code(layout: Layout): string;
}

/**
 * `{name}Quad({name}Outer(i) + {name}Inner(k))` is the quad that starts at row or column i and at step k. The index
 * is in two terms so that one is worked out before the loop over k, and the other once for a whole tile.
 */
function reader(name: 'a' | 'b', { alongK, quads, format }: Operand): string {
  const index = quads ? 'u32' : 'vec4u';
  const inElements = (numbers: string): string => (quads ? `(${numbers}) >> 2u` : `vec4u(${numbers})`);
  const line = (count: string): string => `min(i, ${count} - 1u) * u.${name}Stride`;
  const within = (count: string): string => (quads ? `min(i, ${count} - 4u)` : `min(i + FOUR, vec4u(${count} - 1u))`);
  const outer = (alongK ? line : within)(name === 'a' ? 'u.m' : 'u.n');
  const inner = (alongK ? within : line)('u.k');
  const number = (at: string): string =>
    format === 'f32' ? `${name}[${at}]` : `widen(${name}[${at} >> 1u])[${at} & 1u]`;
  const quad = quads
    ? `let stored = ${name}[at]; return ${format === 'f32' ? 'stored' : 'vec4f(widen(stored.x), widen(stored.y))'};`
    : `return vec4f(${list(4, (i) => number(`at[${i}]`))});`;
  return `
    fn ${name}Outer(i: u32) -> ${index} { return ${inElements(`u.${name}Offset + ${outer}`)}; }
    fn ${name}Inner(i: u32) -> ${index} { return ${inElements(inner)}; }
    fn ${name}Quad(at: ${index}) -> vec4f { ${isQuantised(format) ? quantisedQuad(name, format) : quad} }`;
}

/** Reads, in blocks of 4 × 4, `side` rows of `a` or columns of `b` and four steps of k. */
export class Strip {
  constructor(
    private readonly name: 'a' | 'b',
    private readonly operand: Operand,
    private readonly side: number,
  ) {}

  /** Before the loop over k. */
  place(first: string): string {
    const [count, step] = this.operand.alongK ? [this.side, 1] : [this.side / 4, 4];
    return unroll(count, (i) => `let ${this.name}At${i} = ${this.name}Outer(${first} + ${i * step}u);`);
  }

  load(k: string, zeroPastEnd: boolean): string {
    const { name, side } = this;
    const quad = (at: string, inside: string): string =>
      zeroPastEnd ? `select(vec4f(), ${name}Quad(${at}), ${inside})` : `${name}Quad(${at})`;
    if (this.operand.alongK) {
      return `
        let ${name}K = ${name}Inner(${k});
        let ${name}Inside = ${k} + FOUR < vec4u(u.k);
        ${unroll(side, (i) => `let ${name}${i} = ${quad(`${name}At${i} + ${name}K`, `${name}Inside`)};`)}`;
    }
    return unroll(
      4,
      (d) => `
        let ${name}K${d} = ${name}Inner(${k} + ${d}u);
        ${unroll(side / 4, (q) => `let ${name}${d}_${q} = ${quad(`${name}At${q} + ${name}K${d}`, `${k} + ${d}u < u.k`)};`)}`,
    );
  }

  /** In an inner block, puts what thread `from` of the subgroup loaded in place of what this one did. */
  borrow(from: string): string {
    const quads = this.side / 4;
    return unroll(this.side, (i) => {
      const loaded = this.name + (this.operand.alongK ? i : `${Math.floor(i / quads)}_${i % quads}`);
      return `let ${loaded} = subgroupShuffle(${loaded}, ${from});`;
    });
  }

  /** Of what was loaded, row or column i at step d. */
  number(i: number, d: number): string {
    return this.operand.alongK ? `${this.name}${i}[${d}]` : `${this.name}${d}_${i >> 2}[${i & 3}]`;
  }

  /** Four such, from 4q on. */
  quad(q: number, d: number): string {
    return `vec4f(${list(4, (i) => this.number(4 * q + i, d))})`;
  }
}

/** `fn store(i, j, quad)` adds the optional terms and writes what falls inside `c`. */
export function writer(inQuads: boolean, cOffset = 'u.cOffset'): string {
  const index = (number: string): string => (inQuads ? `(${number}) >> 2u` : number);
  return `
    fn storeOne(i: u32, j: u32, sum: ${inQuads ? 'vec4f' : 'f32'}) {
      if (i >= u.m || j >= u.n) { return; }
      let at = ${index(`${cOffset} + i * u.cStride + j`)};
      var value = sum;
      if (u.accumulate != 0u) { value += c[at]; }
      if (u.hasBias != 0u) { value += bias[${index('j')}]; }
      if (u.hasResidual != 0u) { value += residual[${index('i * u.n + j')}]; }
      c[at] = value;
    }
    fn store(i: u32, j: u32, quad: vec4f) {
      ${inQuads ? 'storeOne(i, j, quad);' : 'for (var e = 0u; e < 4u; e++) { storeOne(i, j + e, quad[e]); }'}
    }`;
}

export function accessors({ a, b, cInQuads }: Layout, cOffset?: string): string {
  return [
    'const FOUR = vec4u(0u, 1u, 2u, 3u);',
    widen(b.format),
    reader('a', a),
    reader('b', b),
    writer(cInQuads, cOffset),
  ].join('\n');
}

export class Tile {
  private readonly quads: number;

  constructor(private readonly side: number) {
    this.quads = side / 4;
  }

  each(statement: (sum: string, i: number, q: number) => string): string {
    return unroll(this.side, (i) => unroll(this.quads, (q) => statement(`sum${i}_${q}`, i, q)));
  }

  declare(): string {
    return this.each((sum) => `var ${sum} = vec4f();`);
  }

  /** One step along k, given the number of each row and the quad of each four columns. */
  addOuter(left: (i: number, q: number) => string, right: (q: number) => string): string {
    return `{
      ${unroll(this.quads, (q) => `let right${q} = ${right(q)};`)}
      ${this.each((sum, i, q) => `${sum} += ${left(i, q)} * right${q};`)}
    }`;
  }

  /** Four steps along k, from what the strips have loaded. */
  addLoaded(left: Strip, right: Strip): string {
    return unroll(4, (d) =>
      this.addOuter(
        (i) => left.number(i, d),
        (q) => right.quad(q, d),
      ),
    );
  }

  /** Sums straight from the operands. Of `lanes` threads that share the tile, this one takes every `lanes`-th step. */
  multiply({ a, b }: Layout, lane: string, lanes: number): string {
    const [left, right] = [new Strip('a', a, this.side), new Strip('b', b, this.side)];
    const wholeSteps = a.alongK && a.quads;
    return `
      ${left.place('row')}
      ${right.place('column')}
      for (var k = ${lane} * 4u; k < u.k; k += ${lanes * 4}u) {
        ${left.load('k', !wholeSteps)}
        ${right.load('k', false)}
        ${this.addLoaded(left, right)}
      }`;
  }

  /** Scales the sums and goes on through LoRA's rank. Each eight columns lie in one part, and so share `low`. */
  scaleAndAddLora(lane: string, lanes: number): string {
    const octets = Math.ceil(this.side / 8);
    const lowsOf = (o: number): string => `
      let part${o} = u32(column + ${8 * o}u >= u.secondPart) + u32(column + ${8 * o}u >= u.thirdPart);
      ${unroll(this.side, (i) => `let low${i}_${o} = low[min(row + ${i}u, u.m - 1u) * u.lowStride + part${o} * u.rank + r];`)}`;
    return `
      ${this.each((sum) => `${sum} *= u.scale;`)}
      for (var r = ${lane}; r < u.rank; r += ${lanes}u) {
        ${unroll(octets, lowsOf)}
        ${this.addOuter(
          (i, q) => `low${i}_${q >> 1}`,
          (q) => `vec4f(${list(4, (j) => `up[min(column + ${4 * q + j}u, u.n - 1u) * u.rank + r]`)})`,
        )}
      }`;
  }

  /** Through a loop, since written out the stores would be most of the shader. */
  store(): string {
    const count = this.side * this.quads;
    return `
      var sums = array<vec4f, ${count}>(${this.each((sum) => `${sum},`)});
      for (var e = 0u; e < ${count}u; e++) { store(row + e / ${this.quads}u, column + e % ${this.quads}u * 4u, sums[e]); }`;
  }
}
