/**
 * Matmul variants that copy a panel of each operand into workgroup memory, so that a workgroup reads each number once.
 * The next panels are fetched into registers while the present ones are summed.
 *
 * A product with few rows has too few tiles to fill a GPU, so k can be shared too: among slices of one workgroup, or
 * among several workgroups, whose sums a second dispatch joins.
 */
import { accessors, type Layout, type Operand, Strip, Tile, type Variant } from './matmul-tile';
import { list, unroll } from './wgsl';

interface Tiling {
  /** Of a workgroup's tile. */
  rows: number;
  columns: number;
  /** Of a thread's tile, whose blocks of 4 × 4 are spread out so that neighbouring threads read neighbouring quads. */
  side: 4 | 8;
  /** The steps of k in a panel. */
  depth: number;
  /** How many teams share a panel's steps. If there are several, there are at least four and `side` is 4. */
  slices?: number;
  /** Several workgroups may share a tile. */
  split?: boolean;
}

/** k is split among up to this many workgroups in all. */
const ENOUGH_GROUPS = 256;
const MOST_SPANS = 16;
/** The fewest steps of k that are worth a workgroup. */
const SHORTEST_SPAN = 128;

/** One operand's part of `panels`: a line of quads for each step of k. A thread copies one block of 4 × 4 into it. */
class Panel {
  private readonly line: number;
  /** From four lines to the next four. Without the padding, neighbouring threads would write to the same bank. */
  readonly pitch: number;
  readonly end: number;
  readonly blocks: number;

  constructor(
    private readonly name: 'a' | 'b',
    private readonly operand: Operand,
    width: number,
    private readonly depth: number,
    private readonly start: number,
  ) {
    this.line = width / 4;
    this.pitch = 4 * this.line + Math.max(1, 32 / depth);
    this.end = start + (depth / 4) * this.pitch;
    this.blocks = (this.line * depth) / 4;
  }

  /** `fn {name}Block(first, k)`, whose column d is step k + d of four rows of `a` or columns of `b`. */
  reader(): string {
    const strip = new Strip(this.name, this.operand, 4);
    return `
      fn ${this.name}Block(first: u32, k: u32) -> mat4x4f {
        ${strip.place('first')}
        ${strip.load('k', this.name === 'a')}
        return mat4x4f(${list(4, (d) => strip.quad(0, d))});
      }`;
  }

  /** Gives the thread block `index`, if there is one. Neighbouring threads read neighbouring quads of memory. */
  place(index: string, first: string): string {
    const { name, line, depth } = this;
    const [quad, step] = this.operand.alongK
      ? [`${name}Index / ${depth / 4}u`, `${name}Index % ${depth / 4}u`]
      : [`${name}Index % ${line}u`, `${name}Index / ${line}u`];
    return `
      let ${name}Index = ${index};
      let ${name}Copies = ${name}Index < ${this.blocks}u;
      let ${name}First = ${first} + 4u * (${quad});
      let ${name}Step = 4u * (${step});
      let ${name}Slot = ${this.start}u + (${step}) * ${this.pitch}u + ${quad};
      var ${name}Next = mat4x4f();`;
  }

  fetch(k: string): string {
    const { name } = this;
    return `if (${name}Copies) { ${name}Next = ${name}Block(${name}First, ${k} + ${name}Step); }`;
  }

  publish(): string {
    const { name } = this;
    return `if (${name}Copies) { ${unroll(4, (d) => `panels[${name}Slot + ${d * this.line}u] = ${name}Next[${d}];`)} }`;
  }

  /** Counted from the thread's own first quad, `{name}Own`. */
  quad(step: number, quad: number): string {
    return `panels[${this.name}Own + ${this.start + (step >> 2) * this.pitch + (step & 3) * this.line + quad}u]`;
  }
}

function codeOf({ rows, columns, side, depth, slices = 1 }: Tiling, layout: Layout): string {
  const [down, across] = [rows / side, columns / side];
  const team = down * across;
  const tile = new Tile(side);
  const a = new Panel('a', layout.a, rows, depth, 0);
  const b = new Panel('b', layout.b, columns, depth, a.end);
  const rowOf = (i: number): string => `row + ${(i >> 2) * 4 * down + (i & 3)}u`;
  const columnOf = (q: number): string => `column + ${4 * q * across}u`;
  const steps = depth / slices;

  const addStep = (step: number): string => `{
    ${unroll(side / 4, (q) => `let left${q} = ${a.quad(step, q * down)};`)}
    ${tile.addOuter(
      (i) => `left${i >> 2}[${i & 3}]`,
      (q) => b.quad(step, q * across),
    )}
  }`;
  // A quad times a matrix, or a number times a quad: either way, it is the share of four columns.
  const addLora = (q: number): string => `{
    let first = ${columnOf(q)};
    let part = u32(first >= u.secondPart) + u32(first >= u.thirdPart);
    let ups = ${layout.loraInQuads ? 'mat4x4f' : 'vec4f'}(${list(4, (j) => `up[min(first + ${j}u, u.n - 1u) * rank + r]`)});
    ${unroll(side, (i) => `sum${i}_${q} += low[min(${rowOf(i)}, u.m - 1u) * lowStride + part * rank + r] * ups;`)}
  }`;
  const joinSlices = `
    ${unroll(4, (i) => `panels[${i}u * THREADS + thread] = sum${i}_0;`)}
    workgroupBarrier();
    if (slice >= 4u) { return; }
    var total = vec4f();
    for (var other = member; other < THREADS; other += ${team}u) { total += panels[slice * THREADS + other]; }
    store(row + slice, column, total);`;

  return `
    var<private> spanOffset: u32;
    ${accessors(layout, 'u.cOffset + spanOffset')}
    ${a.reader()}
    ${b.reader()}
    var<workgroup> panels: array<vec4f, ${Math.max(b.end, slices > 1 ? 4 * team * slices : 0)}>;
    fn run(group: u32, thread: u32) {
      // Tiles go down before across, so that those which need the same weights run together.
      let tilesDown = (u.m + ${rows - 1}u) / ${rows}u;
      let firstRow = group % tilesDown * ${rows}u;
      let span = group / tilesDown % u.spans;
      let firstColumn = group / tilesDown / u.spans * ${columns}u;
      spanOffset = span * u.m * u.cStride;
      let slice = thread / ${team}u;
      let member = thread % ${team}u;
      let row = firstRow + member / ${across}u * 4u;
      let column = firstColumn + member % ${across}u * 4u;
      let aOwn = slice * ${(steps / 4) * a.pitch}u + member / ${across}u;
      let bOwn = slice * ${(steps / 4) * b.pitch}u + member % ${across}u;
      ${a.place('thread', 'firstRow')}
      ${b.place(`(thread + ${b.blocks}u) % THREADS`, 'firstColumn')}
      ${tile.declare()}
      let start = span * u.span;
      let end = min(start + u.span, u.k);
      ${a.fetch('start')}
      ${b.fetch('start')}
      for (var k = start; k < end; k += ${depth}u) {
        ${a.publish()}
        ${b.publish()}
        workgroupBarrier();
        if (k + ${depth}u < end) {
          ${a.fetch(`k + ${depth}u`)}
          ${b.fetch(`k + ${depth}u`)}
        }
        ${unroll(steps, addStep)}
        workgroupBarrier();
      }
      ${tile.each((sum) => `${sum} *= u.scale;`)}
      let rank = u.rank / ${layout.loraInQuads ? 4 : 1}u;
      let lowStride = u.lowStride / ${layout.loraInQuads ? 4 : 1}u;
      for (var r = span * ${slices}u + slice; r < rank; r += u.spans * ${slices}u) { ${unroll(side / 4, addLora)} }
      ${slices > 1 ? joinSlices : tile.each((sum, i, q) => `store(${rowOf(i)}, ${columnOf(q)}, ${sum});`)}
    }`;
}

export function panelTiled(tiling: Tiling): Variant {
  const { rows, columns, side, depth, slices = 1, split } = tiling;
  const groups = (m: number, n: number): number => Math.ceil(m / rows) * Math.ceil(n / columns);
  /** In whole panels, so that only the last span ends within one. */
  const span = (m: number, n: number, k: number): number => {
    const spans = Math.max(1, Math.floor(Math.min(MOST_SPANS, ENOUGH_GROUPS / groups(m, n), k / SHORTEST_SPAN)));
    return depth * Math.ceil(k / spans / depth);
  };
  return {
    loraInQuads: true,
    threads: (slices * rows * columns) / side ** 2,
    rows,
    groups,
    // One shape for all products, so that they share one buffer.
    split: split ? { span, shape: [ENOUGH_GROUPS, rows * columns] } : undefined,
    code: (layout) => codeOf(tiling, layout),
  };
}
