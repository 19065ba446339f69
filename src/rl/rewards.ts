/** From an environment's outcome to the reward that a step learns from. */
import type { RunConfig } from '../core/config';
import type { Outcome } from '../core/environment';
import { InputError } from '../core/errors';
import { shuffled } from '../core/seed';
import type { Group, Trajectory } from '../core/trajectory';
import { mean, sum } from './statistics';

type Settings = RunConfig['reward'];

/** `reward=1, f1=0.5` as weights by name. */
export function weightsOf(parts: string): Map<string, number> {
  const weights = new Map<string, number>();
  for (const part of parts.split(',')) {
    const [, name, weight] = /^\s*([^\s=]+)\s*=\s*(\S+)\s*$/.exec(part) ?? [];
    if (!Number.isFinite(Number(weight)) || weights.has(name))
      throw new InputError(
        `reward.parts cannot have "${part.trim()}". Name each part once with its weight, as in "reward=1, f1=0.5".`,
      );
    weights.set(name, Number(weight));
  }
  return weights;
}

function progressOf({ progress, checks, success }: Outcome): number {
  return progress ?? (checks.length > 0 ? mean(checks.map(({ passed }) => Number(passed))) : Number(success));
}

/** The reward that the run asked for, which its metrics report. */
export function asConfigured(trajectory: Trajectory, { mode, parts }: Settings): Trajectory {
  const { outcome, turns } = trajectory;
  const own = {
    outcome: outcome.reward,
    checks: progressOf(outcome),
    turns: sum(turns.map(({ reward = 0 }) => reward)),
  };
  const values = new Map(Object.entries({ ...outcome.metrics, reward: own[mode] }));
  const weights = weightsOf(parts);
  const weighted = [...weights].map(([name, weight]) => {
    if (Number.isFinite(values.get(name))) return weight * (values.get(name) as number);
    throw new InputError(
      `reward.parts names "${name}", which task ${trajectory.task.id} does not report. It has: ${[...values.keys()].join(', ')}.`,
    );
  });
  return {
    ...trajectory,
    outcome: { ...outcome, reward: sum(weighted) },
    turns: turns.map((turn) =>
      turn.reward === undefined ? turn : { ...turn, reward: turn.reward * (weights.get('reward') ?? 0) },
    ),
  };
}

/**
 * What only the learner sees: the method's own `rewardOf`, an offset, and shuffling. That last is the control: whatever a
 * run gains on rewards dealt out at random, it did not learn from its reward.
 */
export function rewardsToLearn(
  groups: readonly Group[],
  { shuffle, offset }: Pick<Settings, 'shuffle' | 'offset'>,
  key: number,
  rewardOf = (trajectory: Trajectory): number => trajectory.outcome.reward,
): Group[] {
  const rewards = groups.flatMap(({ trajectories }) => trajectories.map((trajectory) => rewardOf(trajectory)));
  const deck = shuffle ? shuffled(rewards, key) : rewards;
  let next = 0;
  return groups.map((group) => ({
    ...group,
    trajectories: group.trajectories.map((each) => ({
      ...each,
      offset,
      outcome: { ...each.outcome, reward: deck[next++] },
      // A turn's own reward would give away whose the true one was.
      turns: shuffle ? each.turns.map((turn) => ({ ...turn, reward: undefined })) : each.turns,
    })),
  }));
}
