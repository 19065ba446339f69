import type { Group, Trajectory } from '../core/trajectory';
import type { PerToken } from './method';
import { gather, spread } from './turns';

/** From a group's advantages, by trajectory and turn, to better ones. */
export type StepCredit = (trajectories: readonly Trajectory[], advantages: number[][]) => number[][];

/** What is left of a sum that should be zero. */
const ROUNDING = 1e-6;

export function withStepCredit(credit: StepCredit, groups: readonly Group[], advantages: PerToken): PerToken {
  return groups.map(({ trajectories }, g) => {
    const byTurn = credit(
      trajectories,
      trajectories.map((trajectory, t) => gather(trajectory, advantages[g][t])),
    );
    return trajectories.map((trajectory, t) =>
      spread(
        trajectory,
        byTurn[t].map((value) => (Math.abs(value) < ROUNDING ? 0 : value)),
      ),
    );
  });
}
