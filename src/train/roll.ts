/** A step's rollouts: `groupSize` attempts at each of its tasks. */
import type { RunConfig } from '../core/config';
import type { Task } from '../core/environment';
import type { Json } from '../core/json';
import { derive } from '../core/seed';
import { type Fault, type Group, graded, isFault, type Rollout } from '../core/trajectory';
import type { Curriculum } from '../rl/curriculum';
import { ONE_EPISODE } from '../rl/method';
import { asConfigured } from '../rl/rewards';
import type { Parts } from './parts';
import { checkSomeTaskFits } from './room';

export interface Rolled {
  /** All that was played, which the metrics describe, and those of them to learn from. */
  played: Group[];
  groups: Group[];
  /** Set aside, so that no baseline or divisor counts them. */
  faults: Fault[];
}

/** Rounds of new tasks that may follow the first, to replace groups that the method refuses. */
const REFILLS = 2;

export async function rollStep(
  config: RunConfig,
  { simulator, method }: Pick<Parts, 'simulator' | 'method'>,
  { curriculum, tasks, step }: { curriculum: Curriculum; tasks: readonly Task[]; step: number },
  signal: AbortSignal,
): Promise<Rolled> {
  const { tasksPerStep, groupSize, seed, rollout } = config;
  const times = <T>(items: readonly T[]): T[] => items.flatMap((item) => Array<T>(groupSize).fill(item));
  let episodes = 0;
  async function play(jobs: { task: Task; carry?: Json }[]): Promise<Rollout[]> {
    const keyed = jobs.map((job) => ({
      ...job,
      key: derive(seed, 'rollout', step, episodes++),
      temperature: rollout.temperature,
    }));
    return (await simulator.roll(keyed, signal)).map((each) =>
      isFault(each) ? each : asConfigured(each, config.reward),
    );
  }
  /** Each episode of a rollout is a task, and counts towards `count`. */
  async function playRound(count: number): Promise<Rollout[]> {
    const hook = method.rollout ?? ONE_EPISODE;
    const firsts = curriculum.next(Math.ceil(count / hook.episodes));
    return (await hook.play(times(firsts), { tasks, key: derive(seed, 'partner', step), play })).flat();
  }

  const rolled: Rolled = { played: [], groups: [], faults: [] };
  for (let round = 0; round <= (method.admit ? REFILLS : 0) && rolled.groups.length < tasksPerStep; round++) {
    const rollouts = await playRound(tasksPerStep - rolled.groups.length);
    await checkSomeTaskFits(rollouts, tasks, simulator, signal);
    const groups = Array.from({ length: rollouts.length / groupSize }, (_, g) => ({
      task: rollouts[g * groupSize].task,
      trajectories: graded(rollouts.slice(g * groupSize, (g + 1) * groupSize)),
    })).filter(({ trajectories }) => trajectories.length > 0);
    curriculum.observe(groups);
    rolled.played.push(...groups);
    rolled.groups.push(...groups.filter((group) => method.admit?.(group) ?? true));
    rolled.faults.push(...rollouts.filter(isFault));
  }
  if (rolled.groups.length > 0) return rolled;
  // A step with nothing to learn still has episodes to show.
  return { ...rolled, groups: rolled.played.slice(0, tasksPerStep).map((group) => ({ ...group, refused: true })) };
}
