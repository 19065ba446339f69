/** DAPO (Yu et al. 2025): GRPO with a higher upper clip, a mean over tokens, refilled groups and a cost for length. */
import { sampledLogprobs } from '../core/trajectory';
import { grpo } from './grpo';
import { tokenMean } from './losses';
import type { Method } from './method';
import { allEqual } from './statistics';

/** Zero until the last fifth of the tokens allowed, then falling to −1. */
export function overlongPenalty(length: number, maxLength: number): number {
  const buffer = maxLength / 5;
  return Math.min(0, (maxLength - buffer - length) / buffer);
}

export const dapo: Method = {
  ...grpo,
  clip: [0.8, 1.28],
  bonuses: (trajectory, maxLength) => ({ length: overlongPenalty(sampledLogprobs(trajectory).length, maxLength) }),
  admit: ({ trajectories }) => !allEqual(trajectories.map(({ outcome }) => outcome.reward)),
  average: tokenMean,
};
