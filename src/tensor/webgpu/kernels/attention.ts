/** Attention over a forest of prefix trees, forward and backward, with each thread reading its operands directly. */
import type { Heads } from '../../kernels';
import type { Launcher } from '../launch';
import { BASELINE, common, FOREST, gradientReads, gridOf, placeThread, REACH, Slice } from './attention-blocks';
import { type ArgsOf, headConstants, LOWEST, list, unroll } from './wgsl';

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

function forward(heads: Heads): string {
  const sums = new Slice('sums', heads);
  return `
    ${common(heads)}
    ${FOREST}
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
    ${FOREST}
    ${dots('scoresOf', 'qkv', 'qkv')}
    ${dots('dWeightsOf', 'dOut', 'qkv')}
    var<workgroup> dScores: array<vec4f, BLOCK * 8u>;

    fn run(group: u32, thread: u32) {
      ${placeThread('QUERY')}
      let keyHead = keyHeadOf(head);
      let queries = inQkv(rows, head);
      let outs = inOut(rows, head);
      ${BASELINE}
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
    ${FOREST}
    ${dots('scoresOf', 'qkv', 'qkv')}
    ${dots('dWeightsOf', 'qkv', 'dOut')}
    var<workgroup> weights: array<vec4f, BLOCK * 8u>;
    var<workgroup> dScores: array<vec4f, BLOCK * 8u>;

    fn run(group: u32, thread: u32) {
      ${placeThread('KEY_VALUE')}
      let keys = inQkv(rows, QUERY + head);
      let values = inQkv(rows, QUERY + KEY_VALUE + head);
      ${REACH}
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
  const { qkv, heads, out, logSums, dQkv } = args;
  const baselines = launcher.empty(logSums.shape);
  const reads = gradientReads(args);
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
