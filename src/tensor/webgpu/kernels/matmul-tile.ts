/**
 * The WGSL that all matmul variants share: reading the operands, and one thread's square tile of sums.
 *
 * A thread's tile starts at (`row`, `column`), and `sum{i}_{q}` is quad q of its row i. Reads past the edge of a
 * matrix give its last numbers again, and the results of those are never stored. Reads past k are not left so.
 */
import type { Format } from '../../kernels';
import { list, unroll, widen } from './wgsl';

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
}

/**
 * `fn {name}Quad(line, at)`: four numbers of a line in memory. Where k is not a multiple of four, the operand that
 * runs along k is read number by number and gives zeros past the end, which cancel what the other one gives.
 */
function reader(name: 'a' | 'b', { alongK, quads, format }: Operand): string {
  const outer = name === 'a' ? 'u.m' : 'u.n';
  const [lines, run] = alongK ? [outer, 'u.k'] : ['u.k', outer];
  const start = `let start = u.${name}Offset + min(line, ${lines} - 1u) * u.${name}Stride;`;
  if (quads) {
    return `
      fn ${name}Quad(line: u32, at: u32) -> vec4f {
        ${start}
        let stored = ${name}[(start + min(at, ${run} - 4u)) >> 2u];
        return ${format === 'f32' ? 'stored' : 'vec4f(widen(stored.x), widen(stored.y))'};
      }`;
  }
  const number = (at: string): string =>
    format === 'f32' ? `${name}[${at}]` : `widen(${name}[${at} >> 1u])[${at} & 1u]`;
  return `
    fn ${name}Quad(line: u32, at: u32) -> vec4f {
      ${start}
      let wanted = at + vec4u(0u, 1u, 2u, 3u);
      let index = start + min(wanted, vec4u(${run} - 1u));
      return select(vec4f(), vec4f(${list(4, (i) => number(`index[${i}]`))}), wanted < vec4u(${run}));
    }`;
}

/** `fn store(i, j, quad)` adds the optional terms and writes what falls inside `c`. */
function writer(inQuads: boolean): string {
  const index = (number: string): string => (inQuads ? `(${number}) >> 2u` : number);
  return `
    fn storeOne(i: u32, j: u32, sum: ${inQuads ? 'vec4f' : 'f32'}) {
      if (i >= u.m || j >= u.n) { return; }
      let at = ${index('u.cOffset + i * u.cStride + j')};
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

export function accessors({ a, b, cInQuads }: Layout): string {
  return [widen(b.format), reader('a', a), reader('b', b), writer(cInQuads)].join('\n');
}

export class Tile {
  private readonly quads: number;

  constructor(private readonly side: number) {
    this.quads = side / 4;
  }

  private each(statement: (sum: string, i: number, q: number) => string): string {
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

  /** Sums straight from the operands. Of `lanes` threads that share the tile, this one takes every `lanes`-th step. */
  multiply({ a, b }: Layout, lane: string, lanes: number): string {
    const depth = a.alongK || b.alongK ? 4 : 1;
    const load = (name: string, { alongK }: Operand, first: string): string =>
      alongK
        ? unroll(this.side, (i) => `let ${name}${i} = ${name}Quad(${first} + ${i}u, k);`)
        : unroll(depth, (d) =>
            unroll(this.quads, (q) => `let ${name}${d}_${q} = ${name}Quad(k + ${d}u, ${first} + ${4 * q}u);`),
          );
    const step = (d: number): string =>
      this.addOuter(
        (i) => (a.alongK ? `a${i}[${d}]` : `a${d}_${i >> 2}[${i & 3}]`),
        (q) => (b.alongK ? `vec4f(${list(4, (j) => `b${4 * q + j}[${d}]`)})` : `b${d}_${q}`),
      );
    return `
      for (var k = ${lane} * ${depth}u; k < u.k; k += ${lanes * depth}u) {
        ${load('a', a, 'row')}
        ${load('b', b, 'column')}
        ${unroll(depth, step)}
      }`;
  }

  /** Scales the sums and goes on through LoRA's rank. Each eight columns lie in one part, and so share `low`. */
  scaleAndAddLora(lane: string, lanes: number): string {
    const octets = Math.ceil(this.side / 8);
    const lowsOf = (o: number): string => `
      let part${o} = u32(column + ${8 * o}u >= u.secondPart) + u32(column + ${8 * o}u >= u.thirdPart);
      ${unroll(this.side, (i) => `let low${i}_${o} = low[(row + ${i}u) * u.lowStride + part${o} * u.rank + r];`)}`;
    return `
      ${this.each((sum) => `${sum} *= u.scale;`)}
      for (var r = ${lane}; r < u.rank; r += ${lanes}u) {
        ${unroll(octets, lowsOf)}
        ${this.addOuter(
          (i, q) => `low${i}_${q >> 1}`,
          (q) => `vec4f(${list(4, (j) => `up[(column + ${4 * q + j}u) * u.rank + r]`)})`,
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
