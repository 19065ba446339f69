// Attention of one row's queries over its context, as two products in the tiles of wide-tile.ts. The context is packed
// for them: keys in strips of 16 positions, and values in strips of 16 of a head's numbers. It rounds and adds
// as attention.ts does, so that the sampler and the learner get the same bits from the same keys and values.
import { exponentiate } from './exp';
import { at, clear, copyScaled, F32, largest, opaque, storeSome } from './vector';
import { WIDE_COLUMNS, WIDE_STEP, wideStrip } from './wide-tile';

export function wholeStrips(count: i32): i32 {
  return (count + WIDE_COLUMNS - 1) & -WIDE_COLUMNS;
}

/** Four numbers of the cache. `mask` and `bias` are the two constants of `widen` in vector.ts. */
function loadCached(cache: usize, index: i32, format: i32, mask: v128, bias: v128): v128 {
  if (format === F32) return v128.load(at(cache, index));
  return f32x4.mul(v128.and(i32x4.shl(v128.load16x4_s(cache + ((<usize>index) << 1)), 13), mask), bias);
}

/**
 * Packs the positions from `first` up to `count`, whose slots are listed at `slots`. `head` is the address of the key head
 * in slot 0, and its value head lies half a slot on. `room` is how many positions a strip of values holds.
 */
export function packContext(
  head: usize,
  format: i32,
  slotSize: i32,
  size: i32,
  slots: usize,
  first: i32,
  count: i32,
  keys: usize,
  values: usize,
  room: i32,
): void {
  const mask = opaque(0x8fffe000, size);
  const bias = opaque(0x77800000, size);
  for (let position = first & ~3; position < count; position += 4) {
    const strip = at(keys, (position & -WIDE_COLUMNS) * size);
    // Unused lanes are cleared, since what scratch memory held may be subnormal, and slow.
    if (position % WIDE_COLUMNS === 0 && position + WIDE_COLUMNS > count) clear(strip, WIDE_COLUMNS * size);
    const from0 = slotSize * load<i32>(at(slots, position));
    const from1 = slotSize * load<i32>(at(slots, min(position + 1, count - 1)));
    const from2 = slotSize * load<i32>(at(slots, min(position + 2, count - 1)));
    const from3 = slotSize * load<i32>(at(slots, min(position + 3, count - 1)));
    for (let d = 0, to = at(strip, position % WIDE_COLUMNS); d < size; d += 4, to += 4 * WIDE_STEP) {
      const r0 = loadCached(head, from0 + d, format, mask, bias);
      const r1 = loadCached(head, from1 + d, format, mask, bias);
      const r2 = loadCached(head, from2 + d, format, mask, bias);
      const r3 = loadCached(head, from3 + d, format, mask, bias);
      const low01 = v128.shuffle<f32>(r0, r1, 0, 4, 1, 5);
      const low23 = v128.shuffle<f32>(r2, r3, 0, 4, 1, 5);
      const high01 = v128.shuffle<f32>(r0, r1, 2, 6, 3, 7);
      const high23 = v128.shuffle<f32>(r2, r3, 2, 6, 3, 7);
      v128.store(to, v128.shuffle<f64>(low01, low23, 0, 2));
      v128.store(to, v128.shuffle<f64>(low01, low23, 1, 3), 64);
      v128.store(to, v128.shuffle<f64>(high01, high23, 0, 2), 128);
      v128.store(to, v128.shuffle<f64>(high01, high23, 1, 3), 192);
    }
  }
  for (let position = first; position < count; position++) {
    const from = slotSize * load<i32>(at(slots, position)) + slotSize / 2;
    for (
      let d = 0, to = values + <usize>position * WIDE_STEP;
      d < size;
      d += WIDE_COLUMNS, to += <usize>room * WIDE_STEP
    ) {
      // A head's size is a multiple of 8. A strip that is half full repeats that half.
      const later = d + 8 < size ? d + 8 : d;
      v128.store(to, loadCached(head, from + d, format, mask, bias));
      v128.store(to, loadCached(head, from + d + 4, format, mask, bias), 16);
      v128.store(to, loadCached(head, from + later, format, mask, bias), 32);
      v128.store(to, loadCached(head, from + later + 4, format, mask, bias), 48);
    }
  }
}

/** Turns `count` scores into weights that are not yet normalised. It writes up to 8 floats past them. */
function weigh(scores: usize, count: i32): void {
  const top = largest(scores, count);
  v128.store(at(scores, count), f32x4.splat(-3e38));
  v128.store(at(scores, count), f32x4.splat(-3e38), 16);
  exponentiate(scores, (count + 7) & ~7, top);
}

/** Sums each of up to four rows of weights in order. Taken together, they do not wait for each other's additions. */
function sumFourRows(weights: usize, pitch: usize, rows: i32, count: i32, totals: usize): void {
  const second = rows > 1 ? weights + pitch : weights;
  const third = rows > 2 ? second + pitch : weights;
  const fourth = rows > 3 ? third + pitch : weights;
  let a: f32 = 0;
  let b: f32 = 0;
  let c: f32 = 0;
  let d: f32 = 0;
  for (let i = 0; i < count; i++) {
    a += load<f32>(at(weights, i));
    b += load<f32>(at(second, i));
    c += load<f32>(at(third, i));
    d += load<f32>(at(fourth, i));
  }
  storeSome(totals, f32x4(a, b, c, d), rows);
}

/** `group` heads of one row against the first `count` packed positions. `scratch` holds their scores, sums and totals. */
export function attend(
  queries: usize,
  group: i32,
  size: i32,
  keys: usize,
  values: usize,
  room: i32,
  count: i32,
  tileRows: i32,
  scratch: usize,
  out: usize,
): void {
  const scoreWidth = wholeStrips(count) + WIDE_COLUMNS;
  const sumWidth = wholeStrips(size);
  const scores = scratch;
  const sums = at(scores, group * scoreWidth);
  const totals = at(sums, group * sumWidth);
  // The result's place holds the scaled queries until then.
  copyScaled(queries, out, group * size, 1 / sqrt(<f32>size));
  clear(scores, group * (scoreWidth + sumWidth));
  for (let i = 0; i < count; i += WIDE_COLUMNS) {
    wideStrip(out, at(0, size), at(keys, i * size), size, at(scores, i), at(0, scoreWidth), group, tileRows, 1);
  }
  for (let head = 0; head < group; head++) weigh(at(scores, head * scoreWidth), count);
  for (let head = 0; head < group; head += 4) {
    sumFourRows(at(scores, head * scoreWidth), at(0, scoreWidth), group - head, count, at(totals, head));
  }
  for (let d = 0; d < size; d += WIDE_COLUMNS) {
    wideStrip(scores, at(0, scoreWidth), at(values, d * room), count, at(sums, d), at(0, sumWidth), group, tileRows, 1);
  }
  for (let head = 0; head < group; head++) {
    copyScaled(at(sums, head * sumWidth), at(out, head * size), size, 1 / load<f32>(at(totals, head)));
  }
}
