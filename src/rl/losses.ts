import * as tf from '@tensorflow/tfjs';
import type { Method, Targets } from './method';

/** PPO's objective for each token: `max(−Aρ, −A·clip(ρ))`, where ρ is how much likelier the token has become. */
export function clippedSurrogate(logprobs: tf.Tensor1D, targets: Targets, [low, high]: Method['clip']): tf.Tensor1D {
  const ratio = logprobs.sub(targets.oldLogprobs).exp();
  const cost = targets.advantages.neg();
  return tf.maximum(cost.mul(ratio), cost.mul(ratio.clipByValue(low, high)));
}

/** The mean within each trajectory, then over trajectories: long and short ones weigh the same. */
export function trajectoryMean(perToken: tf.Tensor1D, { lengths, trajectories }: Targets): tf.Scalar {
  return perToken.div(lengths).sum().div(trajectories);
}

/** Supervised learning: the negative log-likelihood, as a mean over the `tokens` of the whole update. */
export function imitation(logprobs: tf.Tensor1D, tokens: number): tf.Scalar {
  return logprobs.sum().div(-tokens);
}
