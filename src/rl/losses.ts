import * as tf from '@tensorflow/tfjs';
import type { Targets } from './method';

/** PPO's objective for each token: `max(−Aρ, −A·clip(ρ))`, where ρ is how much likelier the token has become. */
export function clippedSurrogate(logprobs: tf.Tensor1D, targets: Targets): tf.Tensor1D {
  const [low, high] = targets.clip;
  const ratio = logprobs.sub(targets.oldLogprobs).exp();
  const cost = targets.advantages.neg();
  return tf.maximum(cost.mul(ratio), cost.mul(ratio.clipByValue(low, high)));
}

/** An estimate of the KL divergence from a reference, for each token: `exp(d) − d − 1` with `d = log(reference / now)`. */
export function klEstimate(logprobs: tf.Tensor1D, referenceLogprobs: tf.Tensor1D): tf.Tensor1D {
  const gap = referenceLogprobs.sub(logprobs);
  return gap.exp().sub(gap).sub(1);
}

/** The mean within each trajectory, then over trajectories: long and short ones weigh the same. */
export function trajectoryMean(perToken: tf.Tensor1D, { lengths, trajectories }: Targets): tf.Scalar {
  return perToken.div(lengths).sum().div(trajectories);
}

/** Supervised learning: the negative log-likelihood, as a mean over the `tokens` of the whole update. */
export function imitation(logprobs: tf.Tensor1D, tokens: number): tf.Scalar {
  return logprobs.sum().div(-tokens);
}
