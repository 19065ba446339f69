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
  // The tape leaves two more a block on its way back. A GPU's pool has them from what the tape has freed by then.
  const streams = onGpu ? 4 : 6;
  const kept =
    4 * (streams * width + (shape.headNorm ? 2 : 1) * qkv + heads.query * (heads.size + 1) + 3 * inner + 7 * rank);
  const passing = 4 * (6 * width + 3 * qkv + 3 * inner);
  return {
    // Flat weights, gradient and two moments; the weights as matrices; a micro-batch's gradient; a buffer to read through.
    copiesOfTrained: onGpu ? 7 : 6,
    blockRow: kept + passing,
    tapedRow: kept * layers + passing,
    recomputedRow: 4 * width * layers + kept + passing,
    decodedRow: 4 * shape.vocabulary + kept + passing,
  };
}
