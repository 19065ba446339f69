/** GSPO (Zheng et al. 2025): GRPO with one ratio for a whole episode, the geometric mean of its tokens' ratios. */
import * as tf from '@tensorflow/tfjs';
import { grpo } from './grpo';
import { clipped } from './losses';
import type { Method, Now, Targets } from './method';

/**
 * Each token takes its episode's log-ratio as its value, and keeps its own gradient. That is the paper's GSPO-token: the
 * same as GSPO while an episode has one advantage, and still right when its turns have their own.
 */
function episodeRatio({ logprobs }: Now, { oldLogprobs, sizes }: Targets): tf.Tensor1D {
  const toEpisodeMean = tf.customGrad((moved) => ({
    value: tf.concat(tf.split(moved as tf.Tensor1D, sizes).map((own) => tf.onesLike(own).mul(own.mean()))),
    gradFunc: (dy: tf.Tensor) => dy,
  }));
  return toEpisodeMean(logprobs.sub(oldLogprobs)).exp() as tf.Tensor1D;
}

export const gspo: Method = {
  ...grpo,
  clip: [1 - 3e-4, 1 + 4e-4],
  loss: (now, targets) => clipped(episodeRatio(now, targets), targets),
};
