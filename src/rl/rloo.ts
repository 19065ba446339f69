/** RLOO (Ahmadian et al. 2024): leave-one-out advantages on the plain policy gradient. The whole episode is one action. */
import { byOutcome, leaveOneOut } from './advantages';
import { LEAVE_ONE_OUT } from './formulas';
import { type Method, NO_CLIP } from './method';

export const rloo: Method = {
  epochs: 1,
  clip: NO_CLIP,
  advantages: (groups) => byOutcome(groups, leaveOneOut),
  formula: LEAVE_ONE_OUT,
  loss: ({ logprobs }, { advantages }) => advantages.neg().mul(logprobs),
  average: (perToken, { trajectories }) => perToken.sum().div(trajectories),
};
