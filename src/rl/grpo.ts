/** GRPO (Shao et al. 2024): rewards standardised within their group, under PPO's clip. Here it has no KL term. */
import { byOutcome, standardised } from './advantages';
import { clippedSurrogate, trajectoryMean } from './losses';
import type { Method } from './method';

const clip = [0.8, 1.2] as const;

export const grpo: Method = {
  epochs: 1,
  clip,
  advantages: (groups) => byOutcome(groups, standardised),
  loss: ({ logprobs }, targets) => trajectoryMean(clippedSurrogate(logprobs, targets, clip), targets),
};
