import type * as tf from '@tensorflow/tfjs';
import type { Now, Targets } from './method';

/** PPO's objective: `max(−Aρ, −A·clip(ρ))`, where the ratio ρ is how much likelier something has become. */
export function clipped(ratio: tf.Tensor1D, { advantages, clip: [low, high] }: Targets): tf.Tensor1D {
  const cost = advantages.neg();
  return cost.mul(ratio).maximum(cost.mul(ratio.clipByValue(low, high)));
}

/** The same with each token's own ratio. */
export function clippedSurrogate({ logprobs }: Now, targets: Targets): tf.Tensor1D {
  return clipped(logprobs.sub<tf.Tensor1D>(targets.oldLogprobs).exp(), targets);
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

/** The mean over all tokens: a long trajectory weighs more. */
export function tokenMean(perToken: tf.Tensor1D, { tokens }: Targets): tf.Scalar {
  return perToken.sum().div(tokens);
}

/** Supervised learning: the negative log-likelihood, as a mean over the `tokens` of the whole update. */
export function imitation(logprobs: tf.Tensor1D, tokens: number): tf.Scalar {
  return logprobs.sum().div(-tokens);
}
