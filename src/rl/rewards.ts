/** Changes to a step's rewards before it learns from them. Metrics keep the true ones. */
import type { RunConfig } from '../core/config';
import { shuffled } from '../core/seed';
import type { Group } from '../core/trajectory';

/** Shuffling is the control: whatever a run gains on rewards dealt out at random, it did not learn from its reward. */
export function rewardsToLearn(
  groups: readonly Group[],
  { shuffle, offset }: RunConfig['reward'],
  key: number,
): Group[] {
  const rewards = groups.flatMap(({ trajectories }) => trajectories.map(({ outcome }) => outcome.reward + offset));
  const deck = shuffle ? shuffled(rewards, key) : rewards;
  let next = 0;
  return groups.map(({ task, trajectories }) => ({
    task,
    trajectories: trajectories.map((each) => ({ ...each, outcome: { ...each.outcome, reward: deck[next++] } })),
  }));
}
