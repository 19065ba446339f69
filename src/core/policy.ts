/** The two faces of the model: one writes, one learns. Neither knows any RL. */
import type { Scalar, Tensor1D } from '@tensorflow/tfjs';

export interface SampleRequest {
  /** The whole context so far. */
  tokens: Int32Array;
  maxTokens: number;
  /** Zero is greedy, with log-probabilities at temperature one. */
  temperature: number;
  /** With the position, this decides every draw. */
  key: number;
  stopTokens: readonly number[];
}

export interface Completion {
  /** The stop token included. */
  tokens: Int32Array;
  logprobs: Float32Array;
  entropies: Float32Array;
  stop: 'stop' | 'length';
  /** How many updates the weights had had. */
  version: number;
}

export type OnEnd = (request: number, completion: Completion) => void;

/** Hands over the requests that have arrived since it was last called. */
export type Arrivals = () => readonly SampleRequest[];

export interface Sampler {
  /**
   * `onEnd` may be told of a completion as soon as it is whole, while longer ones are still being written. A sampler whose
   * results do not depend on what shares a batch may take on `arrivals`, and numbers them after `requests`.
   */
  sample(
    requests: readonly SampleRequest[],
    signal: AbortSignal,
    onEnd?: OnEnd,
    arrivals?: Arrivals,
  ): Promise<Completion[]>;
}

export interface Sequence {
  tokens: Int32Array;
  /** The indices, rising and above zero, of the tokens to score. */
  targets: Int32Array;
}

/** One value for each target of a sequence. */
export interface TokenScores {
  logprobs: Float32Array;
  entropies: Float32Array;
  /** With a critic: its estimate, before each target is written, of the reward to come. */
  values?: Float32Array;
}

/**
 * One micro-batch's share of the loss. `logprobs` holds the targets of the sequences `members`, end to end.
 * The shares are summed, so divisors must come from the whole batch.
 */
export type Loss = (logprobs: Tensor1D, members: readonly number[], values?: Tensor1D) => Scalar;

export interface LearnerState {
  /** Every trained parameter, in one flat array. */
  weights: Float32Array;
  firstMoments: Float32Array;
  secondMoments: Float32Array;
  /** Updates since the moments were last zero. */
  updates: number;
}

export interface Update {
  /** Before clipping. NaN if the gradient was not finite. */
  gradNorm: number;
  /** The gradient was not finite, so weights and moments are untouched. */
  skipped: boolean;
}

export interface Learner {
  score(batch: readonly Sequence[], temperature: number, signal?: AbortSignal): Promise<TokenScores[]>;
  /** Adds the gradient of `loss` to what has been gathered since the last `apply`. */
  accumulate(
    batch: readonly Sequence[],
    temperature: number,
    loss: Loss,
    signal?: AbortSignal,
  ): Promise<{ loss: number; scores: TokenScores[] }>;
  apply(learningRate: number): Promise<Update>;
  snapshot(): Promise<LearnerState>;
  restore(state: LearnerState): void;
}
