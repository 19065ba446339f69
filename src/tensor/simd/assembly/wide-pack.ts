// Packs strips of 16 columns. The loops for bf16 work on pairs of vectors, for the reason given in wide-tile.ts.
import { ACROSS_DEPTH, packFour } from './pack';
import { at, BF16, opaque } from './vector';
import { WIDE_COLUMNS, WIDE_STEP } from './wide-tile';

export function lows(x: v128, y: v128): v128 {
  return v128.shuffle<f32>(x, y, 0, 4, 1, 5);
}

export function highs(x: v128, y: v128): v128 {
  return v128.shuffle<f32>(x, y, 2, 6, 3, 7);
}

/** Transposes eight lanes of bf16, `pitch` bytes apart. `depth` is a multiple of 8. */
function packEightAlong(from: usize, pitch: usize, depth: i32, target: usize): void {
  const high = opaque(0xffff0000, depth);
  const end = from + ((<usize>depth) << 1);
  for (let line = from, to = target; line < end; line += 16, to += 8 * WIDE_STEP) {
    const r0 = v128.load(line);
    const r4 = v128.load(line + 4 * pitch);
    const r1 = v128.load(line + pitch);
    const r5 = v128.load(line + 5 * pitch);
    const r2 = v128.load(line + 2 * pitch);
    const r6 = v128.load(line + 6 * pitch);
    const r3 = v128.load(line + 3 * pitch);
    const r7 = v128.load(line + 7 * pitch);
    const low02 = lows(r0, r2);
    const low46 = lows(r4, r6);
    const low13 = lows(r1, r3);
    const low57 = lows(r5, r7);
    const high02 = highs(r0, r2);
    const high46 = highs(r4, r6);
    const high13 = highs(r1, r3);
    const high57 = highs(r5, r7);
    // Each lane now gets the numbers of two successive k.
    // unrolled
    for (let pair = 0; pair < 4; pair++) {
      const left =
        pair === 0
          ? lows(low02, low13)
          : pair === 1
            ? highs(low02, low13)
            : pair === 2
              ? lows(high02, high13)
              : highs(high02, high13);
      const right =
        pair === 0
          ? lows(low46, low57)
          : pair === 1
            ? highs(low46, low57)
            : pair === 2
              ? lows(high46, high57)
              : highs(high46, high57);
      v128.store(to, i32x4.shl(right, 16), pair * 128 + 16);
      v128.store(to, i32x4.shl(left, 16), pair * 128);
      v128.store(to, v128.and(right, high), pair * 128 + 80);
      v128.store(to, v128.and(left, high), pair * 128 + 64);
    }
  }
}

/** Widens bf16 lanes that lie side by side. It takes each k for all the strips at once, and so reads whole cache lines. */
function packStripsAcross(from: usize, pitch: usize, strips: i32, depth: i32, target: usize): void {
  const stripBytes = <usize>depth * WIDE_STEP;
  for (let k = 0; k < depth; k++) {
    let line = from + <usize>k * pitch;
    let to = target + <usize>k * WIDE_STEP;
    for (let strip = 0; strip < strips; strip++, line += 32, to += stripBytes) {
      const v0 = i32x4.shl(v128.load16x4_u(line), 16);
      const v1 = i32x4.shl(v128.load16x4_u(line, 8), 16);
      const v2 = i32x4.shl(v128.load16x4_u(line, 16), 16);
      const v3 = i32x4.shl(v128.load16x4_u(line, 24), 16);
      v128.store(to, v1, 16);
      v128.store(to, v0);
      v128.store(to, v3, 48);
      v128.store(to, v2, 32);
    }
  }
}

/** Packs `depth` values from `k` on, of the whole strips that begin at lane `first`, one strip after the other. */
export function packWideStrips(
  base: usize,
  stride: i32,
  along: bool,
  format: i32,
  first: i32,
  strips: i32,
  k: i32,
  depth: i32,
  target: usize,
): void {
  const pitch = (<usize>stride) << 1;
  if (format === BF16 && !along) {
    packStripsAcross(base + ((<usize>(k * stride + first)) << 1), pitch, strips, depth, target);
    return;
  }
  const transposesEight = format === BF16 && (depth & 7) === 0;
  const piece = along ? depth : ACROSS_DEPTH;
  for (let done = 0; done < depth; done += piece) {
    for (let lane = 0; lane < strips * WIDE_COLUMNS; lane += transposesEight ? 8 : 4) {
      const to = at(target + <usize>((lane / WIDE_COLUMNS) * depth + done) * WIDE_STEP, lane % WIDE_COLUMNS);
      if (transposesEight) packEightAlong(base + ((<usize>((first + lane) * stride + k)) << 1), pitch, depth, to);
      else packFour(base, stride, along, format, first + lane, 4, k + done, min(piece, depth - done), to, WIDE_STEP);
    }
  }
}
