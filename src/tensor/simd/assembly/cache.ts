// Attention over the KV cache.
import { attend, packContext, wholeStrips } from './attend';
import { at, F16, F32, widen } from './vector';

/** Rounds four floats to f16, in the low 64 bits. Those too small for a normal f16 become zero: they widen slowly. */
function narrow(v: v128): v128 {
  const magnitude = f32x4.pmin(f32x4.abs(v), f32x4.splat(65504));
  const odd = v128.and(i32x4.shr_u(magnitude, 13), i32x4.splat(1));
  const rounded = i32x4.shr_u(i32x4.add(i32x4.add(magnitude, odd), i32x4.splat(0xfff - 0x38000000)), 13);
  const bits = v128.andnot(rounded, f32x4.lt(magnitude, f32x4.splat(1.0 / 16384)));
  const signed = v128.or(bits, v128.and(i32x4.shr_u(v, 16), i32x4.splat(0x8000)));
  return i16x8.narrow_i32x4_u(signed, signed);
}

export function cacheStore(
  task: i32,
  _scratch: usize,
  span: i32,
  rows: i32,
  queries: i32,
  keys: i32,
  size: i32,
  qkv: usize,
  cache: usize,
  format: i32,
  tables: usize,
  tableStart: usize,
  positions: usize,
): void {
  const slotSize = 2 * keys * size;
  for (let row = task * span; row < min((task + 1) * span, rows); row++) {
    const slot = load<i32>(at(tables, load<i32>(at(tableStart, row)) + load<i32>(at(positions, row))));
    const from = at(qkv, row * (queries * size + slotSize) + queries * size);
    for (let d = 0; d < slotSize; d += 4) {
      const v = v128.load(at(from, d));
      if (format === F32) v128.store(at(cache, slot * slotSize + d), v);
      else v128.store64_lane(cache + ((<usize>(slot * slotSize + d)) << 1), narrow(v), 0);
    }
  }
}

/** Gives the keys and values in `qkv` the values that an f16 cache would give back. */
export function roundAsCached(
  task: i32,
  _scratch: usize,
  span: i32,
  rows: i32,
  queries: i32,
  keys: i32,
  size: i32,
  qkv: usize,
): void {
  const width = (queries + 2 * keys) * size;
  for (let row = task * span; row < min((task + 1) * span, rows); row++) {
    for (let four = at(qkv, row * width + queries * size); four < at(qkv, (row + 1) * width); four += 16) {
      v128.store(four, widen(i32x4.shl(i32x4.extend_low_i16x8_u(narrow(v128.load(four))), 16), F16));
    }
  }
}

/** A task is a span of rows for one key head. What a row’s context shares with the last one’s is not packed again. */
export function cacheAttend(
  task: i32,
  scratch: usize,
  span: i32,
  rows: i32,
  queries: i32,
  keys: i32,
  size: i32,
  qkv: usize,
  cache: usize,
  format: i32,
  tables: usize,
  tableStart: usize,
  positions: usize,
  out: usize,
  longest: i32,
  tileRows: i32,
): void {
  const group = queries / keys;
  const key = task % keys;
  const head = cache + ((<usize>(key * size)) << (format === F32 ? 2 : 1));
  const room = wholeStrips(longest) + 1; // odd, so that the strips of values fall into different cache sets
  const packedKeys = scratch;
  const packedValues = at(packedKeys, wholeStrips(longest) * size);
  const rest = at(packedValues, room * wholeStrips(size));
  let listedTable = -1;
  let listed = 0;
  const first = (task / keys) * span;
  for (let row = first; row < min(first + span, rows); row++) {
    const table = load<i32>(at(tableStart, row));
    const count = load<i32>(at(positions, row)) + 1;
    if (table !== listedTable) {
      const known = min(listed, count);
      listed = 0;
      while (listed < known && load<i32>(at(tables, table + listed)) === load<i32>(at(tables, listedTable + listed)))
        listed++;
    }
    listedTable = table;
    if (listed < count) {
      packContext(
        head,
        format,
        2 * keys * size,
        size,
        at(tables, table),
        listed,
        count,
        packedKeys,
        packedValues,
        room,
      );
      listed = count;
    }
    const query = at(qkv, (row * (queries + 2 * keys) + key * group) * size);
    const result = at(out, (row * queries + key * group) * size);
    attend(query, group, size, packedKeys, packedValues, room, count, tileRows, rest, result);
  }
}
