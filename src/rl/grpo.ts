/** GRPO (Shao et al. 2024): rewards standardised within their group, under PPO's clip. Its KL term is the setting `kl`. */
import { againstGroup, standardised } from './advantages';
import { STANDARDISED } from './formulas';
import { clippedSurrogate, trajectoryMean } from './losses';
import type { Method } from './method';

export const grpo: Method = {
  epochs: 1,
  clip: [0.8, 1.2],
  ...againstGroup(standardised),
  formula: STANDARDISED,
  loss: clippedSurrogate,
  average: trajectoryMean,
};
