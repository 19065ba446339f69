/**
 * Attention over a forest of prefix trees, forward and backward, in the manner of FlashAttention: scores exist only
 * for one block of 32 × 32 rows at a time.
 *
 * A workgroup owns 32 rows of one head and walks over blocks of other rows. Each of its 8 × 8 threads owns four rows,
 * which are the four components of its vectors. For a block, a thread first scores its rows against four of the
 * others and shares the weights; then it adds the whole block, so weighted, to its own slice of the head's dimensions.
 */
import type { Tensor } from '@tensorflow/tfjs';
import type { Heads } from '../../kernels';
import type { Launch, Launcher } from '../launch';
import { type ArgsOf, headConstants, LOWEST, list, qkvWidth, unroll } from './wgsl';

const BLOCK = 32;

/** Offsets are counted in quads. Rows past the end read as the last row, and are masked. */
function common(heads: Heads): string {
  return `
    const BLOCK = ${BLOCK}u;
    ${headConstants(heads)}
    const SCALE = ${1 / Math.sqrt(heads.size)};
    const FOUR = vec4u(0u, 1u, 2u, 3u);

    fn clamped(first: u32) -> vec4u { return min(first + FOUR, vec4u(u.rows - 1u)); }
    fn inQkv(rows: vec4u, head: u32) -> vec4u { return (rows * (QUERY + 2u * KEY_VALUE) + head) * QUADS; }
    fn inOut(rows: vec4u, head: u32) -> vec4u { return (rows * QUERY + head) * QUADS; }
    fn keyHeadOf(head: u32) -> u32 { return QUERY + head / (QUERY / KEY_VALUE); }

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
}

/** `fn NAME(own, other)`: column j holds the dot products of the four own heads with other head j. */
function dots(name: string, own: string, other: string): string {
  return `
    fn ${name}(own: vec4u, other: vec4u) -> mat4x4f {
      var total = mat4x4f();
      for (var d = 0u; d < QUADS; d++) {
        let left = mat4x4f(${list(4, (i) => `${own}[own[${i}] + d]`)});
        total += transpose(left) * mat4x4f(${list(4, (j) => `${other}[other[${j}] + d]`)});
      }
      return total;
    }`;
}

/** A thread's running sums: for each of its quads of the head, a matrix whose columns are its four rows. */
class Slice {
  private readonly count: number;

  constructor(
    private readonly name: string,
    heads: Heads,
  ) {
    this.count = Math.ceil(heads.size / 4 / 8);
  }

  private each(statement: (sums: string, quad: string) => string): string {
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

function placeThread(headCount: string): string {
  return `
    let head = group % ${headCount};
    let first = group / ${headCount} * BLOCK;
    let end = min(first + BLOCK, u.rows);
    let lane = thread % 8u;
    let team = thread / 8u;
    let own = first + 4u * team;
    let rows = clamped(own);`;
}

function forward(heads: Heads): string {
  const sums = new Slice('sums', heads);
  return `
    ${common(heads)}
    ${dots('scoresOf', 'qkv', 'qkv')}
    var<workgroup> tops: array<vec4f, THREADS>;
    var<workgroup> weights: array<vec4f, BLOCK * 8u>;

    fn run(group: u32, thread: u32) {
      ${placeThread('QUERY')}
      let keyHead = keyHeadOf(head);
      var top = vec4f(${LOWEST});
      var total = vec4f();
      ${sums.declare()}
      for (var block = nextKey(0u, first); block < end; block = nextKey(block + BLOCK, first)) {
        let key = block + 4u * lane;
        let scores = scoresOf(inQkv(rows, head), inQkv(clamped(key), keyHead)) * SCALE;
        ${unroll(4, (j) => `let seen${j} = see(rows, key + ${j}u);`)}
        var newTop = top;
        ${unroll(4, (j) => `newTop = select(newTop, max(newTop, scores[${j}]), seen${j});`)}
        tops[thread] = newTop;
        workgroupBarrier();
        for (var i = 0u; i < 8u; i++) { newTop = max(newTop, tops[8u * team + i]); }
        ${unroll(
          4,
          (j) => `weights[(4u * lane + ${j}u) * 8u + team] =
            select(vec4f(), exp(min(scores[${j}] - newTop, vec4f())), seen${j});`,
        )}
        workgroupBarrier();
        let shrink = exp(top - newTop);
        top = newTop;
        total *= shrink;
        ${sums.scale('shrink')}
        for (var j = 0u; j < min(BLOCK, end - block); j++) {
          let weight = weights[j * 8u + team];
          let value = inQkv(vec4u(block + j), keyHead + KEY_VALUE).x;
          total += weight;
          ${sums.add('weight', 'qkv', 'value')}
        }
      }
      let share = 1.0 / total;
      let starts = inOut(rows, head);
      ${sums.scale('share')}
      ${sums.store('out', 'starts')}
      if (lane < 4u && own + lane < u.rows) { logSums[(own + lane) * QUERY + head] = (top + log(total))[lane]; }
    }`;
}

/** Also leaves `dOut · out` of every head in `baselines`, which the gradient of a softmax takes off each term. */
function queryGrad(heads: Heads): string {
  const sums = new Slice('sums', heads);
  return `
    ${common(heads)}
    ${dots('scoresOf', 'qkv', 'qkv')}
    ${dots('dWeightsOf', 'dOut', 'qkv')}
    var<workgroup> dScores: array<vec4f, BLOCK * 8u>;

    fn run(group: u32, thread: u32) {
      ${placeThread('QUERY')}
      let keyHead = keyHeadOf(head);
      let queries = inQkv(rows, head);
      let outs = inOut(rows, head);
      let logSum = vec4f(${list(4, (i) => `logSums[rows[${i}] * QUERY + head]`)});
      var baseline = vec4f();
      for (var d = 0u; d < QUADS; d++) {
        baseline += vec4f(${list(4, (i) => `dot(dOut[outs[${i}] + d], out[outs[${i}] + d])`)});
      }
      if (lane < 4u && own + lane < u.rows) { baselines[(own + lane) * QUERY + head] = baseline[lane]; }
      ${sums.declare()}
      for (var block = nextKey(0u, first); block < end; block = nextKey(block + BLOCK, first)) {
        let key = block + 4u * lane;
        let scores = scoresOf(queries, inQkv(clamped(key), keyHead)) * SCALE;
        let dWeights = dWeightsOf(outs, inQkv(clamped(key), keyHead + KEY_VALUE));
        workgroupBarrier();
        ${unroll(
          4,
          (j) => `{
            let dScore = exp(min(scores[${j}] - logSum, vec4f(1.0))) * (dWeights[${j}] - baseline) * SCALE;
            dScores[(4u * lane + ${j}u) * 8u + team] = select(vec4f(), dScore, see(rows, key + ${j}u));
          }`,
        )}
        workgroupBarrier();
        for (var j = 0u; j < min(BLOCK, end - block); j++) {
          let dScore = dScores[j * 8u + team];
          let start = inQkv(vec4u(block + j), keyHead).x;
          ${sums.add('dScore', 'qkv', 'start')}
        }
      }
      ${sums.store('dQkv', 'queries')}
    }`;
}

/** Here the own rows are keys, and the others are the queries of every head that uses them. */
function keyValueGrad(heads: Heads): string {
  const [dKeys, dValues] = [new Slice('dKeys', heads), new Slice('dValues', heads)];
  return `
    ${common(heads)}
    ${dots('scoresOf', 'qkv', 'qkv')}
    ${dots('dWeightsOf', 'qkv', 'dOut')}
    var<workgroup> weights: array<vec4f, BLOCK * 8u>;
    var<workgroup> dScores: array<vec4f, BLOCK * 8u>;

    fn run(group: u32, thread: u32) {
      ${placeThread('KEY_VALUE')}
      let keys = inQkv(rows, QUERY + head);
      let values = inQkv(rows, QUERY + KEY_VALUE + head);
      let ends = vec4u(${list(4, (i) => `subtreeEnd[rows[${i}]]`)});
      var reach = 0u;
      for (var key = first; key < end; key++) { reach = max(reach, min(subtreeEnd[key], u.rows)); }
      ${dKeys.declare()}
      ${dValues.declare()}
      let sharers = QUERY / KEY_VALUE;
      for (var queryHead = head * sharers; queryHead < (head + 1u) * sharers; queryHead++) {
        for (var block = first; block < reach; block += BLOCK) {
          let others = clamped(block + 4u * lane);
          let scores = scoresOf(keys, inQkv(others, queryHead)) * SCALE;
          let dWeights = dWeightsOf(values, inOut(others, queryHead));
          workgroupBarrier();
          ${unroll(
            4,
            (j) => `{
              let seen = (rows <= vec4u(others[${j}])) & (vec4u(others[${j}]) < ends);
              let at = others[${j}] * QUERY + queryHead;
              let weight = select(vec4f(), exp(min(scores[${j}] - logSums[at], vec4f(1.0))), seen);
              weights[(4u * lane + ${j}u) * 8u + team] = weight;
              dScores[(4u * lane + ${j}u) * 8u + team] = weight * (dWeights[${j}] - baselines[at]) * SCALE;
            }`,
          )}
          workgroupBarrier();
          for (var j = 0u; j < min(BLOCK, reach - block); j++) {
            let weight = weights[j * 8u + team];
            let dScore = dScores[j * 8u + team];
            let query = inQkv(vec4u(block + j), queryHead).x;
            let output = inOut(vec4u(block + j), queryHead).x;
            ${dKeys.add('dScore', 'qkv', 'query')}
            ${dValues.add('weight', 'dOut', 'output')}
          }
        }
      }
      ${dKeys.store('dQkv', 'keys')}
      ${dValues.store('dQkv', 'values')}
    }`;
}

/** The cost is that of the worst case, a single sequence, in which the last block of rows sees all. */
function gridOf(qkv: Tensor, heads: Heads, owners: number): Pick<Launch, 'threads' | 'groups' | 'cost' | 'integers'> {
  const rows = qkv.size / qkvWidth(heads);
  return {
    threads: 64,
    groups: Math.ceil(rows / BLOCK) * owners,
    cost: 4 * rows * rows * heads.query * heads.size,
    integers: { rows },
  };
}

export function attention(launcher: Launcher, { qkv, heads, subtreeEnd, out, logSums }: ArgsOf<'attention'>): void {
  launcher.launch({
    name: `attention ${headConstants(heads)}`,
    ...gridOf(qkv, heads, heads.query),
    reads: { qkv: [qkv, 'vec4f'], subtreeEnd: [subtreeEnd, 'u32'] },
    writes: { out: [out, 'vec4f'], logSums: [logSums, 'f32'] },
    code: () => forward(heads),
  });
}

export function attentionGrad(launcher: Launcher, args: ArgsOf<'attentionGrad'>): void {
  const { qkv, heads, subtreeEnd, out, logSums, dOut, dQkv } = args;
  const baselines = launcher.empty(logSums.shape);
  const reads: Launch['reads'] = {
    qkv: [qkv, 'vec4f'],
    subtreeEnd: [subtreeEnd, 'u32'],
    logSums: [logSums, 'f32'],
    dOut: [dOut, 'vec4f'],
  };
  launcher.launch({
    name: `queryGrad ${headConstants(heads)}`,
    ...gridOf(qkv, heads, heads.query),
    reads: { ...reads, out: [out, 'vec4f'] },
    writes: { dQkv: [dQkv, 'vec4f'], baselines: [baselines, 'f32'] },
    code: () => queryGrad(heads),
  });
  launcher.launch({
    name: `keyValueGrad ${headConstants(heads)}`,
    ...gridOf(qkv, heads, heads.keyValue),
    reads: { ...reads, baselines: [baselines, 'f32'] },
    writes: { dQkv: [dQkv, 'vec4f'] },
    code: () => keyValueGrad(heads),
  });
  baselines.dispose();
}
