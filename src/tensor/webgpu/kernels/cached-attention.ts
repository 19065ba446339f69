/**
 * Attention for decoding. Reading the cache is what costs, so a workgroup takes one row and up to four query heads
 * that share their keys, as the four components of its vectors.
 *
 * It walks the context in chunks. First each thread scores one position. Then the threads form teams, one thread for
 * each quad of the head, and each team adds its part of the chunk to a softmax of its own. The teams merge at the end.
 *
 * A few rows make too few workgroups to fill a GPU. Their contexts are then split among several, each of which leaves
 * its sums, its largest score and its total weight, and one more dispatch joins those.
 */
import type { Tensor } from '@tensorflow/tfjs';
import type { CacheAccess, Heads } from '../../kernels';
import type { Launcher } from '../launch';
import { cacheBinding, cacheReader, storeInCache, tableBindings } from './cache-store';
import { launchProjected, MOST_PROJECTED_ROWS, type RowMaker } from './projected';
import { type ArgsOf, headConstants, LOWEST, launchElements, list, unroll } from './wgsl';

const MOST_THREADS = 128;
/** Contexts are split until there are this many workgroups. So rows whose contexts are split can always be projected. */
const ENOUGH_GROUPS = MOST_PROJECTED_ROWS;
const MOST_SPLITS = 16;
/** The fewest positions that are worth a workgroup. */
const SHORTEST_SPAN = 128;

/** How many workgroups share each context, if there would be `groups` without that. */
function splitsFor(groups: number, maxContext: number): number {
  return Math.min(MOST_SPLITS, Math.ceil(ENOUGH_GROUPS / groups), Math.max(1, Math.floor(maxContext / SHORTEST_SPAN)));
}

function attend(access: CacheAccess, bundles: number, split: boolean): string {
  const { heads } = access;
  const result = (h: number): string =>
    split
      ? `let at = ((row * QUERY + heads[${h}]) * u.splits + part) * (QUADS + 1u);
         out[at + lane] = sums[${h}];
         if (lane == 0u) { out[at + QUADS] = vec4f(top[${h}], total[${h}], 0.0, 0.0); }`
      : `out[(row * QUERY + heads[${h}]) * QUADS + lane] = sums[${h}] / total[${h}];`;
  return `
    ${headConstants(heads)}
    const BUNDLES = ${bundles}u; // Of four query heads, for each key head.
    ${cacheReader(access)}
    var<workgroup> scores: array<vec4f, THREADS>;
    var<workgroup> slots: array<u32, THREADS>;
    var<workgroup> tops: array<vec4f, THREADS / QUADS>;
    var<workgroup> totals: array<vec4f, THREADS / QUADS>;
    var<workgroup> partSums: array<mat4x4f, THREADS>;

    fn run(index: u32, thread: u32) {
      let group = index / u.splits;
      let part = index % u.splits;
      let row = group / (KEY_VALUE * BUNDLES);
      let keyHead = group / BUNDLES % KEY_VALUE;
      let sharers = QUERY / KEY_VALUE;
      let firstHead = keyHead * sharers + group % BUNDLES * 4u;
      let headCount = min(4u, (keyHead + 1u) * sharers - firstHead);
      let heads = firstHead + min(vec4u(0u, 1u, 2u, 3u), vec4u(headCount - 1u));
      let queries = (row * (QUERY + 2u * KEY_VALUE) + heads) * QUADS;
      let context = positions[row] + 1u;
      let span = max(${SHORTEST_SPAN}u, (context + u.splits - 1u) / u.splits);
      let start = min(part * span, context);
      let end = min(start + span, context);
      let lane = thread % QUADS;
      let team = thread / QUADS;

      var top = vec4f(${LOWEST});
      var total = vec4f();
      var sums = mat4x4f();
      for (var chunk = start; chunk < end; chunk += THREADS) {
        let count = min(THREADS, end - chunk);
        if (thread < count) {
          let key = (tables[tableStart[row] + chunk + thread] * 2u * KEY_VALUE + keyHead) * QUADS;
          var score = vec4f();
          for (var d = 0u; d < QUADS; d++) {
            score += cached(key + d) * mat4x4f(${list(4, (h) => `qkv[queries[${h}] + d]`)});
          }
          scores[thread] = score * ${1 / Math.sqrt(heads.size)};
          slots[thread] = key;
        }
        workgroupBarrier();
        var newTop = top;
        for (var i = team; i < count; i += THREADS / QUADS) { newTop = max(newTop, scores[i]); }
        let shrink = exp(top - newTop);
        top = newTop;
        total *= shrink;
        sums = mat4x4f(${list(4, (h) => `sums[${h}] * shrink[${h}]`)});
        for (var i = team; i < count; i += THREADS / QUADS) {
          let weight = exp(scores[i] - top);
          let value = cached(slots[i] + KEY_VALUE * QUADS + lane);
          total += weight;
          sums += mat4x4f(${list(4, (h) => `value * weight[${h}]`)});
        }
        workgroupBarrier();
      }

      partSums[thread] = sums;
      if (lane == 0u) {
        tops[team] = top;
        totals[team] = total;
      }
      workgroupBarrier();
      if (team > 0u) { return; }
      let teams = min(THREADS / QUADS, end - start);
      for (var other = 1u; other < teams; other++) { top = max(top, tops[other]); }
      total = vec4f();
      sums = mat4x4f();
      for (var other = 0u; other < teams; other++) {
        let shrink = exp(tops[other] - top);
        total += totals[other] * shrink;
        sums += mat4x4f(${list(4, (h) => `partSums[other * QUADS + lane][${h}] * shrink[${h}]`)});
      }
      ${unroll(4, (h) => `if (${h}u < headCount) { ${result(h)} }`)}
    }`;
}

/** `fn joined(quad)`: a quad of the result, counted over all rows, from the parts of its context. */
function joinCode(heads: Heads): string {
  return `
    ${headConstants(heads)}
    fn joined(quad: u32) -> vec4f {
      let first = quad / QUADS * u.splits * (QUADS + 1u);
      let end = first + u.splits * (QUADS + 1u);
      var top = ${LOWEST};
      for (var at = first; at < end; at += QUADS + 1u) { top = max(top, parts[at + QUADS].x); }
      var sum = vec4f();
      var total = 0.0;
      for (var at = first; at < end; at += QUADS + 1u) {
        let shrink = exp(parts[at + QUADS].x - top);
        sum += parts[at + quad % QUADS] * shrink;
        total += parts[at + QUADS].y * shrink;
      }
      return sum / total;
    }`;
}

function join(launcher: Launcher, parts: Tensor, splits: number, args: ArgsOf<'cachedAttention'>): void {
  const { heads, out, project } = args;
  const common: Pick<RowMaker, 'name' | 'reads'> = {
    name: `joinAttention ${headConstants(heads)}`,
    reads: { parts: [parts, 'vec4f'] },
  };
  if (project) {
    const helpers = (): string => joinCode(heads);
    launchProjected(
      launcher,
      { ...common, integers: { splits }, helpers, value: 'joined(row * u.quads + quad)' },
      out,
      project,
    );
    return;
  }
  launchElements(launcher, {
    ...common,
    count: out.size / 4,
    writes: { out: [out, 'vec4f'] },
    integers: { splits },
    helpers: joinCode(heads),
    body: 'out[i] = joined(i);',
  });
}

/** Says whether it has also made the projection, if one was asked for. */
export function cachedAttention(launcher: Launcher, mostTeams: number, args: ArgsOf<'cachedAttention'>): boolean {
  const { turned, heads, format, maxContext, out } = args;
  const rows = out.shape[0];
  const quads = heads.size / 4;
  if (quads > MOST_THREADS) {
    throw new Error(`Heads of ${heads.size} numbers are too large for the GPU kernels. Choose the simd backend.`);
  }
  const bundles = Math.ceil(heads.query / heads.keyValue / 4);
  const groups = rows * heads.keyValue * bundles;
  const splits = splitsFor(groups, maxContext);
  const parts = splits > 1 ? launcher.empty([rows * heads.query * splits, heads.size + 4]) : undefined;
  storeInCache(launcher, args);
  launcher.launch({
    name: `cachedAttention ${format} ${parts ? 'split' : 'whole'} ${headConstants(heads)}`,
    threads: quads * Math.min(mostTeams, Math.floor(MOST_THREADS / quads)),
    groups: groups * splits,
    cost: 16 * groups * heads.size * maxContext, // Positions are known on the GPU alone.
    reads: { qkv: [turned, 'vec4f'], ...tableBindings(args), cache: cacheBinding(args) },
    writes: { out: [parts ?? out, 'vec4f'] },
    integers: { splits },
    code: () => attend(args, bundles, splits > 1),
  });
  if (!parts) return false;
  join(launcher, parts, splits, args);
  parts.dispose();
  return true;
}
