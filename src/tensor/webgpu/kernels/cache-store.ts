/** From a layer's `qkv` into the KV cache in one dispatch: the heads' norm, their rotation, and the store. */
import type { CacheAccess } from '../../kernels';
import type { Binding, Launcher } from '../launch';
import { type ArgsOf, headConstants, launchElements, widen } from './wgsl';

const NARROW = `
  // Rounds to the nearest first, because some GPUs pack towards zero.
  fn narrow(quad: vec4f) -> vec2u {
    let bits = bitcast<vec4u>(clamp(quad, vec4f(-65504.0), vec4f(65504.0)));
    let rounded = bitcast<vec4f>((bits + 0xfffu + ((bits >> vec4u(13u)) & vec4u(1u))) & vec4u(0xffffe000u));
    return vec2u(pack2x16float(rounded.xy), pack2x16float(rounded.zw));
  }`;

/** Each thread sums its whole head for itself, which spares a barrier. */
const NORM = `
  var squares = 0.0;
  for (var d = start; d < start + QUADS; d++) { squares += dot(qkv[d], qkv[d]); }
  let factor = inverseSqrt(squares / f32(4u * QUADS) + u.epsilon);
  let firstGain = select(0u, QUADS, head >= QUERY) + quad;
  x = x * factor * gain[firstGain];
  y = y * factor * gain[firstGain + HALF];`;

export function cacheBinding({ cache, format }: CacheAccess): Binding {
  return [cache, format === 'f16' ? 'vec2u' : 'vec4f'];
}

/** `fn cached(at)`: a quad of the cache. */
export function cacheReader({ format }: CacheAccess): string {
  const quad = format === 'f16' ? 'vec4f(widen(cache[at].x), widen(cache[at].y))' : 'cache[at]';
  return `
    ${widen(format)}
    fn cached(at: u32) -> vec4f { return ${quad}; }`;
}

export function tableBindings({ tables, tableStart, positions }: CacheAccess): Record<string, Binding> {
  return { tables: [tables, 'u32'], tableStart: [tableStart, 'u32'], positions: [positions, 'u32'] };
}

/** A thread takes a quad from the first half of a head, and the quad of the second half that it is turned with. */
export function storeInCache(launcher: Launcher, args: ArgsOf<'cachedAttention'>): void {
  const { qkv, heads, format, angles, gain, epsilon, turned } = args;
  const stored = (quad: string): string => (format === 'f16' ? `narrow(${quad})` : quad);
  launchElements(launcher, {
    name: `storeInCache ${format} ${gain ? 'normed' : 'plain'} ${headConstants(heads)}`,
    count: qkv.size / 8,
    reads: { qkv: [qkv, 'vec4f'], ...tableBindings(args), angles: [angles, 'vec4f'], gain: [gain, 'vec4f'] },
    writes: { turned: [turned, 'vec4f'], cache: cacheBinding(args) },
    integers: {},
    floats: { epsilon },
    helpers: `
      ${headConstants(heads)}
      const HALF = QUADS / 2u;
      const HEADS = QUERY + 2u * KEY_VALUE;
      ${format === 'f16' ? NARROW : ''}`,
    body: `
      let row = i / (HALF * HEADS);
      let head = i / HALF % HEADS;
      let quad = i % HALF;
      let start = i / HALF * QUADS;
      var x = qkv[start + quad];
      var y = qkv[start + quad + HALF];
      if (head < QUERY + KEY_VALUE) {
        ${gain ? NORM : ''}
        let cosine = angles[positions[row] * QUADS + quad];
        let sine = angles[positions[row] * QUADS + quad + HALF];
        let first = cosine * x - sine * y;
        y = cosine * y + sine * x;
        x = first;
      }
      turned[start + quad] = x;
      turned[start + quad + HALF] = y;
      if (head < QUERY) { return; }
      let at = (tables[tableStart[row] + positions[row]] * 2u * KEY_VALUE + head - QUERY) * QUADS + quad;
      cache[at] = ${stored('x')};
      cache[at + HALF] = ${stored('y')};`,
  });
}
