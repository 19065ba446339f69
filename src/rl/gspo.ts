/** GSPO (Zheng et al. 2025): GRPO with one ratio for a whole episode, the geometric mean of its tokens' ratios. */
import type * as tf from '@tensorflow/tfjs';
import { grpo } from './grpo';
import { clipped } from './losses';
import type { Method, Now, Targets } from './method';

/**
 * Each token takes its episode's log-ratio as its value, and keeps its own gradient. That is the paper's GSPO-token: the
 * same as GSPO while an episode has one advantage, and still right when its turns have their own.
 */
function episodeRatio({ logprobs, straightThrough }: Now, { oldLogprobs, sizes }: Targets): tf.Tensor1D {
  const toEpisodeMeans = (moved: tf.Tensor1D): tf.Tensor1D => {
    const [first, ...others] = moved
      .split<tf.Tensor1D>(sizes)
      .map((own) => own.onesLike().mul<tf.Tensor1D>(own.mean()));
    return first.concat(others);
  };
  return straightThrough(logprobs.sub(oldLogprobs), toEpisodeMeans).exp();
}

export const gspo: Method = {
  ...grpo,
  clip: [1 - 3e-4, 1 + 4e-4],
  loss: (now, targets) => clipped(episodeRatio(now, targets), targets),
};
