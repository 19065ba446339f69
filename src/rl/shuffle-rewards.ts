import { shuffled } from '../core/seed';
import type { Group } from '../core/trajectory';

/** The control: the same rewards, dealt out at random. Whatever a run gains on these, it did not learn from its reward. */
export function shuffleRewards(groups: readonly Group[], key: number): Group[] {
  const rewards = groups.flatMap(({ trajectories }) => trajectories.map(({ outcome }) => outcome.reward));
  const deck = shuffled(rewards, key);
  let next = 0;
  return groups.map(({ task, trajectories }) => ({
    task,
    trajectories: trajectories.map((each) => ({ ...each, outcome: { ...each.outcome, reward: deck[next++] } })),
  }));
}
