/**
 * Attention whose operands pass through workgroup memory, so that a workgroup reads a block's queries, keys and values
 * once and not once for each of eight threads. A panel holds 32 rows and 32 of a head's dimensions, which keeps any
 * head within WebGPU's default 16 KiB.
 *
 * A thread copies quad `lane` of the rows `team + 8i`, and scores its own rows against the others `lane + 8j`.
 */
import type { Tensor } from '@tensorflow/tfjs';
import type { CacheAccess, Heads } from '../../kernels';
import type { Launcher } from '../launch';
import { BASELINE, common, FOREST, gradientReads, gridOf, placeThread, REACH, Slice } from './attention-blocks';
import { cacheBinding, cacheReader, storeInCache, tableBindings } from './cache-store';
import { type ArgsOf, headConstants, LOWEST, launchElements, list, unroll } from './wgsl';

/** The expression for a quad of an operand. */
type Source = (at: string) => string;

const qkvAt: Source = (at) => `qkv[${at}]`;
const dOutAt: Source = (at) => `dOut[${at}]`;

const PANELS = `
  const PITCH = 9u; // Eight quads, and one more so that neighbouring rows start in different banks.
  var<workgroup> ownPanel: array<vec4f, BLOCK * PITCH>;
  var<workgroup> otherPanel: array<vec4f, BLOCK * PITCH>;
  var<workgroup> weights: array<vec4f, BLOCK * PITCH>;
  // The rows of a block that a team copies. Those from the end on read as the last one.
  fn copied(first: u32, end: u32, team: u32) -> vec4u { return min(first + team + 8u * FOUR, vec4u(end - 1u)); }`;

function stage(panel: string, source: Source, starts: string, quad: string): string {
  return unroll(
    4,
    (i) => `${panel}[(team + ${8 * i}u) * PITCH + lane] = ${source(`${starts}[${i}] + min(${quad}, QUADS - 1u)`)};`,
  );
}

/** `fn NAME(own, other, team, lane)`, given where the copied rows start. Column j is the own rows against other j. */
function dots(name: string, heads: Heads, own: Source, other: Source): string {
  return `
    fn ${name}(own: vec4u, other: vec4u, team: u32, lane: u32) -> mat4x4f {
      var total = mat4x4f();
      for (var first = 0u; first < QUADS; first += 8u) {
        workgroupBarrier();
        ${stage('ownPanel', own, 'own', 'first + lane')}
        ${stage('otherPanel', other, 'other', 'first + lane')}
        workgroupBarrier();
        for (var d = 0u; d < ${heads.size % 32 ? 'min(8u, QUADS - first)' : '8u'}; d++) {
          let left = mat4x4f(${list(4, (i) => `ownPanel[(4u * team + ${i}u) * PITCH + d]`)});
          total += transpose(left) * mat4x4f(${list(4, (j) => `otherPanel[(lane + ${8 * j}u) * PITCH + d]`)});
        }
      }
      return total;
    }`;
}

/** Shares `weight` of the own rows and each `other` of the thread's four, and adds the block, so weighted, to `sums`. */
function addBlock(sums: Slice, weight: (j: number) => string, source: Source, starts: string): string {
  return `
    ${unroll(4, (j) => `{ let other = block + lane + ${8 * j}u; weights[(lane + ${8 * j}u) * PITCH + team] = ${weight(j)}; }`)}
    ${sums.each(
      (name, quad) => `
        workgroupBarrier();
        ${stage('otherPanel', source, starts, quad)}
        workgroupBarrier();
        for (var j = 0u; j < BLOCK; j++) {
          let weight = weights[j * PITCH + team];
          let quad = otherPanel[j * PITCH + lane];
          ${name} += mat4x4f(${list(4, (i) => `quad * weight[${i}]`)});
        }`,
    )}`;
}

interface Walk {
  helpers: string;
  /** Statements that run `step` for each `block` of keys, with `keys` and `values` at the copied ones. */
  eachBlock(step: string): string;
  source: Source;
  /** Which of the own rows see a key. */
  see(key: string): string;
  finish?: string;
}

/** The softmax is online: sums are kept relative to the largest score so far, and shrink when that grows. */
function forward(heads: Heads, { helpers, eachBlock, source, see, finish = '' }: Walk): string {
  const sums = new Slice('sums', heads);
  const step = `
    let scores = scoresOf(queries, keys, team, lane) * SCALE;
    ${unroll(4, (j) => `let seen${j} = ${see(`block + lane + ${8 * j}u`)};`)}
    var newTop = top;
    ${unroll(4, (j) => `newTop = select(newTop, max(newTop, scores[${j}]), seen${j});`)}
    ofLanes[thread] = newTop;
    workgroupBarrier();
    for (var i = 0u; i < 8u; i++) { newTop = max(newTop, ofLanes[8u * team + i]); }
    ${unroll(4, (j) => `let weight${j} = select(vec4f(), exp(min(scores[${j}] - newTop, vec4f())), seen${j});`)}
    let shrink = exp(top - newTop);
    top = newTop;
    laneTotal = laneTotal * shrink + weight0 + weight1 + weight2 + weight3;
    ${sums.scale('shrink')}
    ${addBlock(sums, (j) => `weight${j}`, source, 'values')}`;
  return `
    ${common(heads)}
    ${PANELS}
    ${helpers}
    ${dots('scoresOf', heads, qkvAt, source)}
    var<workgroup> ofLanes: array<vec4f, THREADS>;

    fn run(group: u32, thread: u32) {
      ${placeThread('QUERY')}
      let queries = inQkv(copied(first, end, team), head);
      var top = vec4f(${LOWEST});
      var laneTotal = vec4f();
      ${sums.declare()}
      ${eachBlock(step)}
      ofLanes[thread] = laneTotal;
      workgroupBarrier();
      var total = vec4f();
      for (var i = 0u; i < 8u; i++) { total += ofLanes[8u * team + i]; }
      let share = 1.0 / total;
      let starts = inOut(rows, head);
      ${sums.scale('share')}
      ${sums.store('out', 'starts')}
      ${finish}
    }`;
}

const FOREST_WALK: Walk = {
  helpers: FOREST,
  eachBlock: (step) => `
    for (var block = nextKey(0u, first); block < end; block = nextKey(block + BLOCK, first)) {
      let keys = inQkv(copied(block, end, team), keyHeadOf(head));
      let values = keys + KEY_VALUE * QUADS;
      ${step}
    }`,
  source: qkvAt,
  see: (key) => `see(rows, ${key})`,
  finish: 'if (lane < 4u && own + lane < u.rows) { logSums[(own + lane) * QUERY + head] = (top + log(total))[lane]; }',
};

/** The own rows may be of several sequences. Each run of rows with one table has its turn, while the rest see nothing. */
function cacheWalk(access: CacheAccess): Walk {
  return {
    helpers: cacheReader(access),
    eachBlock: (step) => `
      let ownPositions = vec4u(${list(4, (i) => `positions[rows[${i}]]`)});
      for (var next = first; next < end;) {
        let runStart = next;
        let table = tableStart[next];
        var context = 0u;
        for (; next < end && tableStart[next] == table; next++) { context = max(context, positions[next] + 1u); }
        let inRun = (vec4u(runStart) <= rows) & (rows < vec4u(next));
        for (var block = 0u; block < context; block += BLOCK) {
          let entries = table + copied(block, context, team);
          let slots = vec4u(${list(4, (i) => `tables[entries[${i}]]`)});
          let keys = (slots * 2u * KEY_VALUE + keyHeadOf(head) - QUERY) * QUADS;
          let values = keys + KEY_VALUE * QUADS;
          ${step}
        }
      }`,
    source: (at) => `cached(${at})`,
    see: (key) => `inRun & (vec4u(${key}) <= ownPositions)`,
  };
}

function queryGrad(heads: Heads): string {
  const sums = new Slice('sums', heads);
  const dScore = (j: number): string => `select(
    vec4f(), exp(min(scores[${j}] - logSum, vec4f(1.0))) * (dWeights[${j}] - baseline) * SCALE, see(rows, other))`;
  return `
    ${common(heads)}
    ${PANELS}
    ${FOREST}
    ${dots('scoresOf', heads, qkvAt, qkvAt)}
    ${dots('dWeightsOf', heads, dOutAt, qkvAt)}

    fn run(group: u32, thread: u32) {
      ${placeThread('QUERY')}
      let outs = inOut(rows, head);
      let queries = copied(first, end, team);
      ${BASELINE}
      ${sums.declare()}
      ${FOREST_WALK.eachBlock(`
        let scores = scoresOf(inQkv(queries, head), keys, team, lane) * SCALE;
        let dWeights = dWeightsOf(inOut(queries, head), values, team, lane);
        ${addBlock(sums, dScore, qkvAt, 'keys')}`)}
      let starts = inQkv(rows, head);
      ${sums.store('dQkv', 'starts')}
    }`;
}

/**
 * The own rows are keys, and the others the queries of one head, whose share of the gradient goes to `shares`. Keys and
 * values have a launch each, which halves the sums that a thread must keep in registers.
 */
function sharedGrad(heads: Heads, of: 'keys' | 'values'): string {
  const sums = new Slice('sums', heads);
  const weight = (j: number): string => `select(
    vec4f(), exp(min(scores[${j}] - logSums[at[${j}]], vec4f(1.0))), (rows <= vec4u(other)) & (vec4u(other) < ends))`;
  const dScore = (j: number): string => `${weight(j)} * (dWeights[${j}] - baselines[at[${j}]]) * SCALE`;
  const addKeys = `
    let dWeights = dWeightsOf(keys + KEY_VALUE * QUADS, outs, team, lane);
    ${addBlock(sums, dScore, qkvAt, 'queries')}`;
  return `
    ${common(heads)}
    ${PANELS}
    ${dots('scoresOf', heads, qkvAt, qkvAt)}
    ${dots('dWeightsOf', heads, qkvAt, dOutAt)}

    fn run(group: u32, thread: u32) {
      ${placeThread('QUERY')}
      let keys = inQkv(copied(first, end, team), keyHeadOf(head));
      ${REACH}
      ${sums.declare()}
      for (var block = first; block < reach; block += BLOCK) {
        let queries = inQkv(copied(block, reach, team), head);
        let outs = inOut(copied(block, reach, team), head);
        let at = copied(block, reach, lane) * QUERY + head;
        let scores = scoresOf(keys, queries, team, lane) * SCALE;
        ${of === 'keys' ? addKeys : addBlock(sums, weight, dOutAt, 'outs')}
      }
      let starts = inOut(rows, head);
      ${sums.store('shares', 'starts')}
    }`;
}

/** Adds up the shares of the query heads that use each key head, into the heads of `dQkv` from `firstHead` on. */
function sumShares(launcher: Launcher, heads: Heads, shares: Tensor, dQkv: Tensor, firstHead: number): void {
  launchElements(launcher, {
    name: `sumShares ${headConstants(heads)}`,
    count: (shares.size / 4 / heads.query) * heads.keyValue,
    reads: { shares: [shares, 'vec4f'] },
    writes: { dQkv: [dQkv, 'vec4f'] },
    integers: { firstHead },
    helpers: `${headConstants(heads)} const SHARERS = QUERY / KEY_VALUE;`,
    body: `
      let head = i / QUADS; // Counted over all rows.
      var total = vec4f();
      for (var s = 0u; s < SHARERS; s++) { total += shares[(head * SHARERS + s) * QUADS + i % QUADS]; }
      dQkv[(head / KEY_VALUE * (QUERY + 2u * KEY_VALUE) + u.firstHead + head % KEY_VALUE) * QUADS + i % QUADS] = total;`,
  });
}

export function stagedAttention(launcher: Launcher, args: ArgsOf<'attention'>): void {
  const { qkv, heads, subtreeEnd, out, logSums } = args;
  launcher.launch({
    name: `stagedAttention ${headConstants(heads)}`,
    ...gridOf(qkv, heads, heads.query),
    reads: { qkv: [qkv, 'vec4f'], subtreeEnd: [subtreeEnd, 'u32'] },
    writes: { out: [out, 'vec4f'], logSums: [logSums, 'f32'] },
    code: () => forward(heads, FOREST_WALK),
  });
}

export function stagedAttentionGrad(launcher: Launcher, args: ArgsOf<'attentionGrad'>): void {
  const { qkv, heads, out, logSums, dQkv } = args;
  const [baselines, shares] = [launcher.empty(logSums.shape), launcher.empty(out.shape)];
  const [reads, grid] = [gradientReads(args), gridOf(qkv, heads, heads.query)];
  launcher.launch({
    name: `stagedQueryGrad ${headConstants(heads)}`,
    ...grid,
    reads: { ...reads, out: [out, 'vec4f'] },
    writes: { dQkv: [dQkv, 'vec4f'], baselines: [baselines, 'f32'] },
    code: () => queryGrad(heads),
  });
  for (const [index, of] of (['keys', 'values'] as const).entries()) {
    launcher.launch({
      name: `stagedGrad of ${of} ${headConstants(heads)}`,
      ...grid,
      reads: { ...reads, baselines: [baselines, 'f32'] },
      writes: { shares: [shares, 'vec4f'] },
      code: () => sharedGrad(heads, of),
    });
    sumShares(launcher, heads, shares, dQkv, heads.query + index * heads.keyValue);
  }
  baselines.dispose();
  shares.dispose();
}

/** `cachedAttention` for prompts, whose neighbouring rows read the same keys. It leaves any projection to the caller. */
export function tiledPrefill(launcher: Launcher, args: ArgsOf<'cachedAttention'>): void {
  const { turned, heads, format, maxContext, out } = args;
  storeInCache(launcher, args);
  launcher.launch({
    name: `tiledPrefill ${format} ${headConstants(heads)}`,
    ...gridOf(turned, heads, heads.query),
    cost: 8 * out.size * maxContext, // Positions and runs are known on the GPU alone.
    reads: { qkv: [turned, 'vec4f'], ...tableBindings(args), cache: cacheBinding(args) },
    writes: { out: [out, 'vec4f'] },
    code: () => forward(heads, cacheWalk(args)),
  });
}
