/** Rollouts of two tasks in a row, in which the second starts with what the first left. */
import type { Task } from '../core/environment';
import type { Json } from '../core/json';
import { derive } from '../core/seed';
import { isFault, type Rollout, type Trajectory } from '../core/trajectory';
import type { RolloutHook } from './method';

/** Another task of the same scenario, or the task itself if it has no other. */
function partnerOf(task: Task, tasks: readonly Task[], key: number): Task {
  const others = tasks.filter(
    ({ id, scenario }) => scenario !== undefined && scenario === task.scenario && id !== task.id,
  );
  return others[derive(key, task.id) % others.length] ?? task;
}

/** The first task starts with `empty`. A fault in either task leaves out the chain, since each reward depends on both. */
export function chainsOfTwo(empty: Json): RolloutHook {
  return {
    episodes: 2,
    async play(given, { tasks, key, play }): Promise<Rollout[][]> {
      const firsts = await play(given.map((task) => ({ task, carry: empty })));
      const seconds = await play(
        firsts.map((first, i) => ({
          task: partnerOf(given[i], tasks, key),
          carry: isFault(first) ? empty : first.outcome.carry,
        })),
      );
      return [firsts, seconds].map((rollouts, place) =>
        rollouts.map((rollout, i): Rollout => {
          const chain = [firsts[i], seconds[i]];
          const fault = chain.find(isFault)?.fault;
          if (fault !== undefined) return { task: rollout.task, fault };
          return { ...rollout, chain: { place, outcomes: (chain as Trajectory[]).map(({ outcome }) => outcome) } };
        }),
      );
    },
    // A step stores the first episodes of its chains, and then the second ones in the same order.
    carryOf: async (index, count, replay) => (index < count / 2 ? empty : (await replay(index - count / 2)).carry),
  };
}
