/** An advantage says how much better a rollout did than the others on the same task. */
import type { Group } from '../core/trajectory';
import type { Baseline, Method, PerToken } from './method';
import { allEqual, mean, standardDeviation, sum } from './statistics';
import { rewardsAtTurns, spread } from './turns';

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

/** Compares rewards inside each group, and gives every sampled token the result of its trajectory and turn. */
export function byOutcome(groups: readonly Group[], compare: Baseline): PerToken {
  return groups.map(({ trajectories }) => {
    const atTurn = rewardsAtTurns(trajectories).map((rewards) => compare(rewards));
    return trajectories.map((trajectory, i) =>
      spread(
        trajectory,
        atTurn.map((advantages) => advantages[i]),
      ),
    );
  });
}

/** The parts of a method that judges each episode against the others of its group. */
export function againstGroup(baseline: Baseline): Pick<Method, 'baseline' | 'advantages'> {
  return { baseline, advantages: (groups) => byOutcome(groups, baseline) };
}
