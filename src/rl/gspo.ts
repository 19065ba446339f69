/** GSPO (Zheng et al. 2025): GRPO with one ratio for a whole episode, the geometric mean of its tokens' ratios. */
import { grpo } from './grpo';
import { clippedByEpisode } from './losses';
import type { Method } from './method';
import { mean } from './statistics';

/** This is the paper's GSPO-token, which is the same as GSPO while an episode has one advantage. */
export const gspo: Method = {
  ...grpo,
  clip: [1 - 3e-4, 1 + 4e-4],
  episodeLogRatio: mean,
  loss: (now, targets) => clippedByEpisode(now, targets, (logRatios) => logRatios.mean()),
};
