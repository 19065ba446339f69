/** Rollouts of two tasks in a row, in which the second starts with what the first left. */
import type { Task } from '../core/environment';
import type { Json } from '../core/json';
import { derive } from '../core/seed';
import type { SkillCarry } from '../core/skills';
import { isFault, type Rollout, type Trajectory } from '../core/trajectory';

type Play = (jobs: { task: Task; carry?: Json }[]) => Promise<Rollout[]>;

/** A task with another of the same scenario, or with itself if it has no other. */
export function pairOf(task: Task, tasks: readonly Task[], key: number): readonly [Task, Task] {
  const others = tasks.filter(
    ({ id, scenario }) => scenario !== undefined && scenario === task.scenario && id !== task.id,
  );
  return [task, others[derive(key, task.id) % others.length] ?? task];
}

/** The rollouts of each place. A fault in either task leaves out the chain, since each reward depends on both. */
export async function playChains(pairs: readonly (readonly [Task, Task])[], play: Play): Promise<Rollout[][]> {
  const empty: SkillCarry = { skills: [] };
  const firsts = await play(pairs.map(([task]) => ({ task, carry: empty })));
  const seconds = await play(
    firsts.map((first, i) => ({ task: pairs[i][1], carry: isFault(first) ? empty : first.outcome.carry })),
  );
  return [firsts, seconds].map((rollouts, place) =>
    rollouts.map((rollout, i): Rollout => {
      const chain = [firsts[i], seconds[i]];
      const fault = chain.find(isFault)?.fault;
      if (fault !== undefined) return { task: rollout.task, fault };
      return { ...rollout, chain: { place, outcomes: (chain as Trajectory[]).map(({ outcome }) => outcome) } };
    }),
  );
}
