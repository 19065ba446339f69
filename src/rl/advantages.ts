/** An advantage says how much better a rollout did than the others on the same task. */
import type { Group } from '../core/trajectory';
import type { PerToken } from './method';
import { allEqual, mean, standardDeviation, sum } from './statistics';
import { returnsOf, spread } from './turns';

/** Each reward minus the mean of the others. Equal rewards give exactly zero, with no rounding left over. */
export function leaveOneOut(rewards: readonly number[]): number[] {
  if (allEqual(rewards)) return rewards.map(() => 0);
  const total = sum(rewards);
  const others = rewards.length - 1;
  return rewards.map((reward) => reward - (total - reward) / others);
}

/** Each reward's distance from the mean, in standard deviations. Equal rewards give exactly zero. */
export function standardised(rewards: readonly number[]): number[] {
  if (allEqual(rewards)) return rewards.map(() => 0);
  const [centre, spread] = [mean(rewards), standardDeviation(rewards)];
  return rewards.map((reward) => (reward - centre) / (spread + 1e-4));
}

/** Each reward minus the mean of all. Equal rewards give exactly zero. */
export function centred(rewards: readonly number[]): number[] {
  const centre = allEqual(rewards) ? rewards[0] : mean(rewards);
  return rewards.map((reward) => reward - centre);
}

/**
 * Compares rewards inside each group, and gives every sampled token its trajectory's result. Where turns are paid for,
 * each turn is compared by the reward still to come, of which an episode that is over has none.
 */
export function byOutcome(groups: readonly Group[], compare: (rewards: number[]) => number[]): PerToken {
  return groups.map(({ trajectories }) => {
    const paidByTurn = trajectories.some(({ turns }) => turns.some(({ reward }) => reward !== undefined));
    const [totals, returns] = [
      trajectories.map(({ outcome }) => outcome.reward),
      trajectories.map((each) => returnsOf(each)),
    ];
    const atTurn = Array.from({ length: Math.max(0, ...returns.map(({ length }) => length)) }, (_, turn) =>
      compare(paidByTurn && turn > 0 ? returns.map((own) => own[turn] ?? 0) : totals),
    );
    return trajectories.map((trajectory, i) =>
      spread(
        trajectory,
        atTurn.map((advantages) => advantages[i]),
      ),
    );
  });
}
