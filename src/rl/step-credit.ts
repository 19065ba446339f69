import type { Group, Trajectory } from '../core/trajectory';
import type { Baseline, PerToken } from './method';
import { gather, spread } from './turns';

/** From a group's advantages, by trajectory and turn, to better ones. `baseline` is the method's, if it has one. */
export type StepCredit = (
  trajectories: readonly Trajectory[],
  advantages: number[][],
  baseline?: Baseline,
) => number[][];

/** What is left of a sum that should be zero. */
const ROUNDING = 1e-6;

export function withStepCredit(
  credit: StepCredit,
  groups: readonly Group[],
  advantages: PerToken,
  baseline?: Baseline,
): PerToken {
  return groups.map(({ trajectories }, g) => {
    const byTurn = credit(
      trajectories,
      trajectories.map((trajectory, t) => gather(trajectory, advantages[g][t])),
      baseline,
    );
    return trajectories.map((trajectory, t) =>
      spread(
        trajectory,
        byTurn[t].map((value) => (Math.abs(value) < ROUNDING ? 0 : value)),
      ),
    );
  });
}
