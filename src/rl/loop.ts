/** LOOP (Chen et al. 2025): leave-one-out advantages under PPO's clip, with no critic and no division by the spread. */
import { againstGroup, leaveOneOut } from './advantages';
import { LEAVE_ONE_OUT } from './formulas';
import { clippedSurrogate, trajectoryMean } from './losses';
import type { Method } from './method';

/** A smaller advantage is not worth a pass through the model. */
const dropSmall = (advantage: number): number => (Math.abs(advantage) < 0.01 ? 0 : advantage);

export const loop: Method = {
  epochs: 2,
  clip: [1 / 1.1, 1.1],
  ...againstGroup((rewards) => leaveOneOut(rewards).map(dropSmall)),
  formula: { ...LEAVE_ONE_OUT, inWords: `${LEAVE_ONE_OUT.inWords}, or 0 if that is within 0.01 of 0` },
  loss: clippedSurrogate,
  average: trajectoryMean,
};
