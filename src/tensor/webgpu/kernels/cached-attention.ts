/**
 * Attention for decoding. Reading the cache is what costs, so a workgroup takes one row and up to four query heads
 * that share their keys, as the four components of its vectors.
 *
 * It walks the context in chunks. First each thread scores one position. Then the threads form teams, one thread for
 * each quad of the head, and each team adds its part of the chunk to a softmax of its own. The teams merge at the end.
 */
import type { CacheAccess } from '../../kernels';
import type { Binding, Launcher } from '../launch';
import { type ArgsOf, headConstants, LOWEST, launchElements, list, qkvWidth, unroll, widen } from './wgsl';

const MOST_THREADS = 128;

/** Positions are known on the GPU alone, so the cost is that of a long context. */
const ASSUMED_CONTEXT = 4096;

const NARROW = `
  // Rounds to the nearest first, because some GPUs pack towards zero.
  fn narrow(quad: vec4f) -> vec2u {
    let bits = bitcast<vec4u>(clamp(quad, vec4f(-65504.0), vec4f(65504.0)));
    let rounded = bitcast<vec4f>((bits + 0xfffu + ((bits >> vec4u(13u)) & vec4u(1u))) & vec4u(0xffffe000u));
    return vec2u(pack2x16float(rounded.xy), pack2x16float(rounded.zw));
  }`;

function cacheBinding({ cache, format }: CacheAccess): Binding {
  return [cache, format === 'f16' ? 'vec2u' : 'vec4f'];
}

function inputsOf({ qkv, tables, tableStart, positions }: CacheAccess): Record<string, Binding> {
  return {
    qkv: [qkv, 'vec4f'],
    tables: [tables, 'u32'],
    tableStart: [tableStart, 'u32'],
    positions: [positions, 'u32'],
  };
}

function store(launcher: Launcher, access: CacheAccess, rows: number): void {
  const { heads, format } = access;
  const slotQuads = (2 * heads.keyValue * heads.size) / 4;
  launchElements(launcher, {
    name: `storeInCache ${format}`,
    count: rows * slotQuads,
    reads: inputsOf(access),
    writes: { cache: cacheBinding(access) },
    integers: { slotQuads, queryQuads: (heads.query * heads.size) / 4 },
    helpers: format === 'f16' ? NARROW : '',
    body: `
      let row = i / u.slotQuads;
      let quad = qkv[i + (row + 1u) * u.queryQuads];
      let slot = tables[tableStart[row] + positions[row]];
      cache[slot * u.slotQuads + i % u.slotQuads] = ${format === 'f16' ? 'narrow(quad)' : 'quad'};`,
  });
}

function attend({ heads, format }: CacheAccess, bundles: number): string {
  const cached = format === 'f16' ? 'vec4f(widen(cache[at].x), widen(cache[at].y))' : 'cache[at]';
  return `
    ${headConstants(heads)}
    const BUNDLES = ${bundles}u; // Of four query heads, for each key head.
    ${widen(format)}
    fn cached(at: u32) -> vec4f { return ${cached}; }
    var<workgroup> scores: array<vec4f, THREADS>;
    var<workgroup> slots: array<u32, THREADS>;
    var<workgroup> tops: array<vec4f, THREADS / QUADS>;
    var<workgroup> totals: array<vec4f, THREADS / QUADS>;
    var<workgroup> partSums: array<mat4x4f, THREADS>;

    fn run(group: u32, thread: u32) {
      let row = group / (KEY_VALUE * BUNDLES);
      let keyHead = group / BUNDLES % KEY_VALUE;
      let sharers = QUERY / KEY_VALUE;
      let firstHead = keyHead * sharers + group % BUNDLES * 4u;
      let headCount = min(4u, (keyHead + 1u) * sharers - firstHead);
      let heads = firstHead + min(vec4u(0u, 1u, 2u, 3u), vec4u(headCount - 1u));
      let queries = (row * (QUERY + 2u * KEY_VALUE) + heads) * QUADS;
      let context = positions[row] + 1u;
      let lane = thread % QUADS;
      let team = thread / QUADS;

      var top = vec4f(${LOWEST});
      var total = vec4f();
      var sums = mat4x4f();
      for (var chunk = 0u; chunk < context; chunk += THREADS) {
        let count = min(THREADS, context - chunk);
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
      let teams = min(THREADS / QUADS, context);
      for (var other = 1u; other < teams; other++) { top = max(top, tops[other]); }
      total = vec4f();
      sums = mat4x4f();
      for (var other = 0u; other < teams; other++) {
        let shrink = exp(tops[other] - top);
        total += totals[other] * shrink;
        sums += mat4x4f(${list(4, (h) => `partSums[other * QUADS + lane][${h}] * shrink[${h}]`)});
      }
      let at = (row * QUERY + heads) * QUADS + lane;
      ${unroll(4, (h) => `if (${h}u < headCount) { out[at[${h}]] = sums[${h}] / total[${h}]; }`)}
    }`;
}

export function cachedAttention(launcher: Launcher, mostTeams: number, args: ArgsOf<'cachedAttention'>): void {
  const { qkv, heads, format, tables, out } = args;
  const rows = qkv.size / qkvWidth(heads);
  const quads = heads.size / 4;
  if (quads > MOST_THREADS) {
    throw new Error(`Heads of ${heads.size} numbers are too large for the GPU kernels. Choose the simd backend.`);
  }
  const bundles = Math.ceil(heads.query / heads.keyValue / 4);
  const groups = rows * heads.keyValue * bundles;
  store(launcher, args, rows);
  launcher.launch({
    name: `cachedAttention ${format} ${headConstants(heads)}`,
    threads: quads * Math.min(mostTeams, Math.floor(MOST_THREADS / quads)),
    groups,
    cost: 16 * groups * heads.size * Math.min(tables.size, ASSUMED_CONTEXT),
    reads: { ...inputsOf(args), cache: cacheBinding(args) },
    writes: { out: [out, 'vec4f'] },
    integers: {},
    code: () => attend(args, bundles),
  });
}
