/** An advantage says how much better a rollout did than the others on the same task. */
import { type Group, sampledLogprobs } from '../core/trajectory';
import { allEqual, mean, standardDeviation, sum } from './statistics';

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

/** Compares rewards inside each group, and gives every sampled token its trajectory's result. */
export function byOutcome(groups: readonly Group[], compare: (rewards: number[]) => number[]): Float32Array[][] {
  return groups.map(({ trajectories }) => {
    const advantages = compare(trajectories.map(({ outcome }) => outcome.reward));
    return trajectories.map((trajectory, i) =>
      new Float32Array(sampledLogprobs(trajectory).length).fill(advantages[i]),
    );
  });
}
