/** A method turns rewards into advantages, and advantages into a loss. The loop knows nothing else about it. */
import type { Scalar, Tensor1D } from '@tensorflow/tfjs';
import type { Group, Trajectory } from '../core/trajectory';

/** The range of the probability ratio outside of which a token stops pulling. */
export type Clip = readonly [low: number, high: number];

/** The widest range that f32 holds. */
export const NO_CLIP: Clip = [0, 3e38];

/** A number for each sampled token, by group and trajectory. */
export type PerToken = Float32Array[][];

/** What a loss may use. Each vector has one number for each sampled token of a micro-batch. */
export interface Targets {
  /** As the token was sampled. */
  oldLogprobs: Tensor1D;
  advantages: Tensor1D;
  /** How many sampled tokens the token's trajectory has. */
  lengths: Tensor1D;
  /** The same once for each trajectory, in order. */
  sizes: number[];
  /** With a critic: its value before the update, and the reward that then came. */
  oldValues?: Tensor1D;
  returns?: Tensor1D;
  /** Graded trajectories and sampled tokens in the whole update, so that the loss does not depend on how that is split. */
  trajectories: number;
  tokens: number;
  /** The most tokens that an episode may sample. */
  maxLength: number;
  /** The method's own, unless the run turns it off. */
  clip: Clip;
}

/** What the model gives now, for the same tokens. */
export interface Now {
  logprobs: Tensor1D;
  values?: Tensor1D;
}

export interface Method {
  /** Passes over a step's rollouts. */
  epochs: number;
  clip: Clip;
  /** Scores that `advantages` gets, for every sampled token: a teacher's log-probabilities, or a critic's values. */
  needs?: 'teacher' | 'values';
  /** Each rollout is a chain of two tasks that share a library of skills. */
  chained?: boolean;
  /** The reward to learn from, if it is not just the outcome's. */
  reward?(trajectory: Trajectory, maxLength: number): number;
  /** A refused group is replaced by a new one, a bounded number of times. */
  admit?(group: Group): boolean;
  advantages(groups: readonly Group[], scores?: PerToken): PerToken;
  /** For each token. */
  loss(now: Now, targets: Targets): Tensor1D;
  /** From the tokens' losses to one number. A KL term goes through the same. */
  average(perToken: Tensor1D, targets: Targets): Scalar;
}
