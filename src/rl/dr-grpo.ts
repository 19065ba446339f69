/** Dr. GRPO (Liu et al. 2025): GRPO without its two divisions, by the group's spread and by each episode's length. */
import { againstGroup, centred } from './advantages';
import { CENTRED } from './formulas';
import { grpo } from './grpo';
import type { Method } from './method';

export const drGrpo: Method = {
  ...grpo,
  ...againstGroup(centred),
  formula: CENTRED,
  average: (perToken, { trajectories, maxLength }) => perToken.sum().div(trajectories * maxLength),
};
