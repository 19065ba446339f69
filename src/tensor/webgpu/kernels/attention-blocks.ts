/**
 * The WGSL that attention kernels in the manner of FlashAttention share: scores exist only for one block of 32 × 32
 * rows at a time.
 *
 * A workgroup owns 32 rows of one head and walks over blocks of other rows. Each of its 8 × 8 threads owns four rows,
 * which are the four components of its vectors. For a block, a thread first scores its rows against four of the
 * others and shares the weights; then it adds the whole block, so weighted, to its own slice of the head's dimensions.
 */
import type { Tensor } from '@tensorflow/tfjs';
import type { Heads } from '../../kernels';
import type { Launch } from '../launch';
import { type ArgsOf, headConstants, list, qkvWidth, unroll } from './wgsl';

const BLOCK = 32;

/** Offsets are counted in quads. Rows past the end read as the last row, and are masked. */
export function common(heads: Heads): string {
  return `
    const BLOCK = ${BLOCK}u;
    ${headConstants(heads)}
    const SCALE = ${1 / Math.sqrt(heads.size)};
    const FOUR = vec4u(0u, 1u, 2u, 3u);

    fn clamped(first: u32) -> vec4u { return min(first + FOUR, vec4u(u.rows - 1u)); }
    fn inQkv(rows: vec4u, head: u32) -> vec4u { return (rows * (QUERY + 2u * KEY_VALUE) + head) * QUADS; }
    fn inOut(rows: vec4u, head: u32) -> vec4u { return (rows * QUERY + head) * QUADS; }
    fn keyHeadOf(head: u32) -> u32 { return QUERY + head / (QUERY / KEY_VALUE); }`;
}

/** Who sees whom in a forest of prefix trees. */
export const FOREST = `
    // Which of four rows see a key.
    fn see(rows: vec4u, key: u32) -> vec4<bool> {
      return (vec4u(key) <= rows) & (rows < vec4u(subtreeEnd[min(key, u.rows - 1u)]));
    }

    // The first key from here on that a block of rows may see: subtrees that end before the block are jumped over.
    fn nextKey(start: u32, firstRow: u32) -> u32 {
      var key = start;
      while (key < firstRow && subtreeEnd[key] <= firstRow) { key = max(subtreeEnd[key], key + 1u); }
      return key;
    }`;

/** Gives the own rows their `logSum` and their `baseline`, `dOut · out`, and leaves the latter in `baselines`. */
export const BASELINE = `
      let logSum = vec4f(${list(4, (i) => `logSums[rows[${i}] * QUERY + head]`)});
      var baseline = vec4f();
      for (var d = 0u; d < QUADS; d++) {
        baseline += vec4f(${list(4, (i) => `dot(dOut[outs[${i}] + d], out[outs[${i}] + d])`)});
      }
      if (lane < 4u && own + lane < u.rows) { baselines[(own + lane) * QUERY + head] = baseline[lane]; }`;

/** Gives the own keys the `ends` of their subtrees, and the block its `reach`: the end of the rows that see any of it. */
export const REACH = `
      let ends = vec4u(${list(4, (i) => `subtreeEnd[rows[${i}]]`)});
      var reach = 0u;
      for (var key = first; key < end; key++) { reach = max(reach, min(subtreeEnd[key], u.rows)); }`;

/** A thread's running sums: for each of its quads of the head, a matrix whose columns are its four rows. */
export class Slice {
  private readonly count: number;

  constructor(
    private readonly name: string,
    heads: Heads,
  ) {
    this.count = Math.ceil(heads.size / 4 / 8);
  }

  each(statement: (sums: string, quad: string) => string): string {
    return unroll(this.count, (n) => statement(`${this.name}${n}`, `(lane + ${8 * n}u)`));
  }

  declare(): string {
    return this.each((sums) => `var ${sums} = mat4x4f();`);
  }

  scale(factors: string): string {
    return this.each((sums) => `${sums} = mat4x4f(${list(4, (i) => `${sums}[${i}] * ${factors}[${i}]`)});`);
  }

  add(weights: string, source: string, start: string): string {
    return this.each(
      (sums, quad) => `{
        let quad = ${source}[${start} + min(${quad}, QUADS - 1u)];
        ${sums} += mat4x4f(${list(4, (i) => `quad * ${weights}[${i}]`)});
      }`,
    );
  }

  store(target: string, starts: string): string {
    return this.each((sums, quad) =>
      unroll(
        4,
        (i) => `if (own + ${i}u < u.rows && ${quad} < QUADS) { ${target}[${starts}[${i}] + ${quad}] = ${sums}[${i}]; }`,
      ),
    );
  }
}

export function placeThread(headCount: string): string {
  return `
    let head = group % ${headCount};
    let first = group / ${headCount} * BLOCK;
    let end = min(first + BLOCK, u.rows);
    let lane = thread % 8u;
    let team = thread / 8u;
    let own = first + 4u * team;
    let rows = clamped(own);`;
}

/** The cost is that of the worst case, a single sequence, in which the last block of rows sees all. */
export function gridOf(
  qkv: Tensor,
  heads: Heads,
  owners: number,
): Pick<Launch, 'threads' | 'groups' | 'cost' | 'integers'> {
  const rows = qkv.size / qkvWidth(heads);
  return {
    threads: 64,
    groups: Math.ceil(rows / BLOCK) * owners,
    cost: 4 * rows * rows * heads.query * heads.size,
    integers: { rows },
  };
}

/** What every kernel of the gradient reads. */
export function gradientReads({ qkv, subtreeEnd, logSums, dOut }: ArgsOf<'attentionGrad'>): Launch['reads'] {
  return { qkv: [qkv, 'vec4f'], subtreeEnd: [subtreeEnd, 'u32'], logSums: [logSums, 'f32'], dOut: [dOut, 'vec4f'] };
}
