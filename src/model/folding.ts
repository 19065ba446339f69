/**
 * Folds a family's scalars into numbers that the ops take anyway. No weight is changed, so gradients, checkpoints and
 * exports are those of the model as transformers has it.
 *
 * The residual stream is held divided by the embedding's scalar, so embeddings enter it as they are stored. Only RMS
 * norms read the stream, and a norm of x / s with ε / s² equals the norm of x with ε.
 */
import type { Shape } from './shape';

export interface Folded {
  /** For the norms that read the residual stream. */
  streamEpsilon: number;
  /** The scale of the two products in a block that add to the stream, and of their adapters. */
  branchScale: number;
  /** Multiplies the rotation, and so both queries and keys. The attention kernels divide by √(head size). */
  rotationScale: number;
  /** The scale of the head's product. */
  headScale: number;
}

export function foldScalars({ scalars, epsilon, heads }: Shape): Folded {
  const { embedding, residual, attention, logits } = scalars;
  return {
    streamEpsilon: epsilon / embedding ** 2,
    branchScale: residual / embedding,
    rotationScale: attention === undefined ? 1 : Math.sqrt(attention * Math.sqrt(heads.size)),
    headScale: logits,
  };
}
