/** What is reported about episodes. Names follow TRL's where it has one. */
import type { Task } from '../core/environment';
import type { Metrics, Transcript } from '../core/events';
import { type Fault, type Group, sampledLogprobs, type Trajectory } from '../core/trajectory';
import { allEqual, mean, standardDeviation, sum } from '../rl/statistics';

function share<T>(items: readonly T[], holds: (item: T) => boolean): number {
  return mean(items.map((item) => Number(holds(item))));
}

export function episodeMetrics(trajectories: readonly Trajectory[], faults: readonly Fault[]): Metrics {
  const turns = trajectories.flatMap((trajectory) => trajectory.turns);
  // Every turn but the one that ended the episode was answered by the environment.
  const answered = trajectories.flatMap(({ turns, stop }) => (stop === 'done' ? turns.slice(0, -1) : turns));
  const own = trajectories.map(({ outcome }) => outcome.metrics ?? {});
  const names = new Set(own.flatMap(Object.keys));
  return {
    ...Object.fromEntries(
      [...names].map((name) => [name, mean(own.map((metrics) => metrics[name]).filter(Number.isFinite))]),
    ),
    reward: mean(trajectories.map(({ outcome }) => outcome.reward)),
    success: share(trajectories, ({ outcome }) => outcome.success),
    entropy: mean(turns.flatMap(({ entropies }) => [...entropies])),
    'completions/mean_length': mean(trajectories.map((trajectory) => sampledLogprobs(trajectory).length)),
    'completions/clipped_ratio': share(
      trajectories,
      ({ turns, stop }) => stop === 'context' || turns.some(({ cut }) => cut),
    ),
    'tools/failure_frequency': share(answered, ({ failed }) => failed),
    'tools/cramped_ratio': share(trajectories, ({ turns }) => turns.slice(0, -1).some(({ cramped }) => cramped)),
    'turns/mean': mean(trajectories.map(({ turns }) => turns.length)),
    faults: faults.length,
  };
}

export function groupMetrics(groups: readonly Group[]): Metrics {
  const rewards = groups.map(({ trajectories }) => trajectories.map(({ outcome }) => outcome.reward));
  const passed = groups.map(({ trajectories }) => share(trajectories, ({ outcome }) => outcome.success));
  const all = groups.flatMap(({ trajectories }) => trajectories);
  return {
    episodes: all.length,
    num_tokens: sum(all.map(({ tokens }) => tokens.length)),
    reward_std: mean(rewards.map(standardDeviation)),
    frac_reward_zero_std: share(rewards, allEqual),
    'groups/all_good': share(passed, (part) => part === 1),
    'groups/all_bad': share(passed, (part) => part === 0),
    'groups/mixed': share(passed, (part) => part > 0 && part < 1),
  };
}

/**
 * AppWorld's measures, where tasks are variants of scenarios: `tgc` is the share of tasks passed, and `sgc` of scenarios
 * with every task passed. A scenario with a task that was not graded counts for neither side of `sgc`.
 */
export function goalCompletion(tasks: readonly Task[], trajectories: readonly Trajectory[]): Metrics {
  const passed = new Map(trajectories.map(({ task, outcome }) => [task.id, outcome.success]));
  const scenarios = new Map<string, (boolean | undefined)[]>();
  for (const { id, scenario } of tasks)
    if (scenario !== undefined) scenarios.set(scenario, [...(scenarios.get(scenario) ?? []), passed.get(id)]);
  if (scenarios.size === 0) return {};
  const tgc = share([...passed.values()], Boolean);
  const whole = [...scenarios.values()].filter((results) => !results.includes(undefined));
  return whole.length === 0 ? { tgc } : { tgc, sgc: share(whole, (results) => results.every(Boolean)) };
}

export function transcripts(trajectories: readonly Trajectory[]): Transcript[] {
  return trajectories.map(({ task, messages, stop, outcome: { reward, success, checks, changes } }) => ({
    task: task.id,
    messages,
    reward,
    success,
    checks,
    changes,
    stop,
  }));
}

export function secondsSince(began: number): number {
  return Math.round(performance.now() - began) / 1000;
}
