/** A method turns rewards into advantages, and advantages into a loss. The loop knows nothing else about it. */
import type { Scalar, Tensor1D } from '@tensorflow/tfjs';
import type { Outcome, Task } from '../core/environment';
import type { EpisodesEvent } from '../core/events';
import type { Json, JsonObject } from '../core/json';
import type { Group, Rollout, Trajectory } from '../core/trajectory';
import type { Formula } from './formulas';

/** The range of the probability ratio outside of which a token stops pulling. */
export type Clip = readonly [low: number, high: number];

/** The widest range that f32 holds. */
export const NO_CLIP: Clip = [0, 3e38];

/** A number for each sampled token, by group and trajectory. */
export type PerToken = Float32Array[][];

/** From a group's rewards to how much better each is than the rest. */
export type Baseline = (rewards: readonly number[]) => number[];

/** Amounts that are added to a reward, by what they are for. A penalty is negative. */
export type Bonuses = Record<string, number>;

/** What a loss may use. Each vector has one number for each sampled token of a micro-batch. */
export interface Targets {
  /** Before the step's first update: the sampler's, or the learner's for a method with an `episodeLogRatio`. */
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
  /** Has the value of `change(tensor)`, and passes its gradient on to `tensor` unchanged. */
  straightThrough(tensor: Tensor1D, change: (tensor: Tensor1D) => Tensor1D): Tensor1D;
}

/** What a method remembers from step to step. Checkpoints store it, and only the method reads it. */
export interface MethodState {
  initial: JsonObject;
  /** `played` is every group of the step. */
  update(state: JsonObject, played: readonly Group[]): JsonObject;
  /** What a held-out episode starts with. */
  carry?(state: JsonObject): Json;
  /** What Inspect shows of it beside the step's episodes. */
  shown?(state: JsonObject): Partial<EpisodesEvent>;
}

/** Plays one episode for each job. `carry` is what the episode starts with. */
export type Play = (jobs: { task: Task; carry?: Json }[]) => Promise<Rollout[]>;

/** For a method whose rollout is several episodes in a row. The warm start's demonstrations are played in the same way. */
export interface RolloutHook {
  episodes: number;
  /**
   * Gives a list for each place in the row, in the order of `firsts`. Each call of `play` must have one job for each of
   * `firsts`, in that order too. `tasks` are all that may be trained on.
   */
  play(firsts: readonly Task[], context: { tasks: readonly Task[]; key: number; play: Play }): Promise<Rollout[][]>;
  /** What the episode at `index`, of the `count` that a step stored, began with. `replay` plays another of them again. */
  carryOf?(index: number, count: number, replay: (index: number) => Promise<Outcome>): Promise<Json | undefined>;
}

export const ONE_EPISODE: RolloutHook = {
  episodes: 1,
  play: async (firsts, { play }) => [await play(firsts.map((task) => ({ task })))],
};

export interface Method {
  /** Passes over a step's rollouts. */
  epochs: number;
  clip: Clip;
  /** Scores that `advantages` gets, for every sampled token: a teacher's log-probabilities, or a critic's values. */
  needs?: 'teacher' | 'values';
  /** It works only in an environment whose agent writes functions, and can be given them again. */
  needsSkills?: boolean;
  state?: MethodState;
  /** Left out, a rollout is one episode. */
  rollout?: RolloutHook;
  /** What it adds to the outcome's reward before it learns. */
  bonuses?(trajectory: Trajectory, maxLength: number): Bonuses;
  /** A refused group is replaced by a new one, a bounded number of times. */
  admit?(group: Group): boolean;
  /** Where `advantages` compares a group's rewards, the rule by which it does. Such a method needs groups of two or more. */
  baseline?: Baseline;
  advantages(groups: readonly Group[], scores?: PerToken): PerToken;
  /** The advantage as Inspect explains it. */
  formula: Formula;
  /** Where `loss` clips one ratio for a whole episode: its logarithm, from those of the tokens' ratios. */
  episodeLogRatio?(ofTokens: readonly number[]): number;
  /** For each token. */
  loss(now: Now, targets: Targets): Tensor1D;
  /** From the tokens' losses to one number. A KL term goes through the same. */
  average(perToken: Tensor1D, targets: Targets): Scalar;
}

/** The outcome's reward with the method's bonuses. */
export function rewardUnder({ bonuses }: Method, trajectory: Trajectory, maxLength: number): number {
  const amounts = Object.values(bonuses?.(trajectory, maxLength) ?? {});
  return amounts.reduce((reward, amount) => reward + amount, trajectory.outcome.reward);
}

/** The method's own part of a checkpoint's `loop`. */
export function stateOf({ state }: Method, loop: JsonObject): JsonObject {
  return Object.fromEntries(Object.entries(state?.initial ?? {}).map(([name, first]) => [name, loop[name] ?? first]));
}

/** What a held-out episode starts with, at the checkpoint that has this `loop`. */
export function heldOutCarry(method: Method, loop: JsonObject): Json | undefined {
  return method.state?.carry?.(stateOf(method, loop));
}
