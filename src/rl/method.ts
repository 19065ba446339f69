/** A method turns rewards into advantages, and advantages into a loss. The loop knows nothing else about it. */
import type { Scalar, Tensor1D } from '@tensorflow/tfjs';
import type { Group } from '../core/trajectory';

/** The range of the probability ratio outside of which a token stops pulling. */
export type Clip = readonly [low: number, high: number];

/** What a loss may use. Each vector has one number for each sampled token of a micro-batch. */
export interface Targets {
  /** As the token was sampled. */
  oldLogprobs: Tensor1D;
  advantages: Tensor1D;
  /** How many sampled tokens the token's trajectory has. */
  lengths: Tensor1D;
  /** Graded trajectories in the whole update, so that the loss does not depend on how that is split. */
  trajectories: number;
  /** The method's own, unless the run turns it off. */
  clip: Clip;
}

export interface Method {
  /** Passes over a step's rollouts. */
  epochs: number;
  clip: Clip;
  /** By group, trajectory and sampled token. */
  advantages(groups: readonly Group[]): Float32Array[][];
  loss(now: { logprobs: Tensor1D }, targets: Targets): Scalar;
}
