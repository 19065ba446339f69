import type * as tf from '@tensorflow/tfjs';
import type { Now, Targets } from './method';

/** PPO's objective: `max(−Aρ, −A·clip(ρ))`, where the ratio ρ is how much likelier something has become. */
function clipped(ratio: tf.Tensor1D, { advantages, clip: [low, high] }: Targets): tf.Tensor1D {
  const cost = advantages.neg();
  return cost.mul(ratio).maximum(cost.mul(ratio.clipByValue(low, high)));
}

/** The same with each token's own ratio. */
export function clippedSurrogate({ logprobs }: Now, targets: Targets): tf.Tensor1D {
  return clipped(logprobs.sub<tf.Tensor1D>(targets.oldLogprobs).exp(), targets);
}

/**
 * The same with one ratio for each episode, whose logarithm `pool` makes from its tokens' log-ratios. Each token takes that
 * as its value and keeps its own gradient, so this stays right when the turns of an episode have advantages of their own.
 */
export function clippedByEpisode(
  { logprobs, straightThrough }: Now,
  targets: Targets,
  pool: (logRatios: tf.Tensor1D) => tf.Scalar,
): tf.Tensor1D {
  const pooled = (moved: tf.Tensor1D): tf.Tensor1D => {
    const [first, ...others] = moved
      .split<tf.Tensor1D>(targets.sizes)
      .map((own) => own.onesLike().mul<tf.Tensor1D>(pool(own)));
    return first.concat(others);
  };
  return clipped(straightThrough(logprobs.sub(targets.oldLogprobs), pooled).exp(), targets);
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
