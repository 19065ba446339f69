/** The bytes that a model takes while it runs, beside its weights. */
import type { Backend } from '../tensor/backend';
import { qkvWidth, type Shape } from './shape';

export interface Footprint {
  /** Arrays of the size of the trained weights. */
  copiesOfTrained: number;
  /** Bytes a row of one block's pass, forward and back. */
  blockRow: number;
  /** Bytes a row of a pass with all blocks on one tape. */
  tapedRow: number;
  /** Bytes a row of a pass that keeps each block's input and computes the block again. */
  recomputedRow: number;
  /** Bytes a row of a decoding step. */
  decodedRow: number;
}

export function footprintOf(shape: Shape, rank: number, backend: Backend['name']): Footprint {
  const { width, inner, heads, layers } = shape;
  const qkv = qkvWidth(shape);
  const onGpu = backend === 'webgpu';
  const onSimd = backend === 'simd';
  // The tape leaves two more a block on its way back, in room that it has freed by then, except on `reference`.
  const streams = backend === 'reference' ? 6 : 4;
  const made =
    4 * (streams * width + (shape.headNorm ? 2 : 1) * qkv + heads.query * (heads.size + 1) + 3 * inner + 7 * rank);
  // `simd` makes the norms' and SwiGLU's outputs again for the gradient.
  const kept = made - (onSimd ? 4 * (2 * width + inner) : 0);
  const passing = 4 * (6 * width + 3 * qkv + 3 * inner);
  return {
    // Flat weights, gradient and two moments; the weights as matrices; a micro-batch's gradient; a buffer to read through.
    copiesOfTrained: onGpu ? 7 : 6,
    blockRow: made + passing,
    tapedRow: kept * (layers - 1) + made + passing,
    recomputedRow: 4 * width * layers + made + passing,
    decodedRow: 4 * shape.vocabulary + made + passing,
  };
}
