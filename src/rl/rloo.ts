/**
 * RLOO (Ahmadian et al. 2024): leave-one-out advantages, with the whole episode as one action. The paper makes one update
 * from a batch, where this is the plain policy gradient. Later updates clip the episode's ratio, as TRL's do.
 */
import { againstGroup, leaveOneOut } from './advantages';
import { LEAVE_ONE_OUT } from './formulas';
import { clippedByEpisode } from './losses';
import type { Method } from './method';
import { sum } from './statistics';

export const rloo: Method = {
  epochs: 1,
  clip: [0.8, 1.2],
  ...againstGroup(leaveOneOut),
  formula: LEAVE_ONE_OUT,
  episodeLogRatio: sum,
  loss(now, targets) {
    const ofEpisode = clippedByEpisode(now, targets, (logRatios) => logRatios.sum());
    // Every token has its episode's whole gradient, but only its share of the value, so the loss counts an episode once.
    return now.straightThrough(ofEpisode, (loss) => loss.div(targets.lengths));
  },
  average: (perToken, { trajectories }) => perToken.sum().div(trajectories),
};
