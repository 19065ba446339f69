/** Deals tasks in turn, but rests those that always pass or always fail, for longer each time that they do. */
import type { Task } from '../core/environment';
import { type CurriculumFactory, passRate, uniform } from './curriculum';

/** How many of its turns a task's last rest was, and how many are left of it. */
type Rest = { length: number; left: number };
type State = { dealt: number; rests: [id: string, rest: Rest][] };

const LONGEST_REST = 8;

export const adaptive: CurriculumFactory = (tasks, seed, state) => {
  const { dealt, rests: saved } = (structuredClone(state) as State | undefined) ?? { dealt: 0, rests: [] };
  const [deck, rests] = [uniform(tasks, seed, dealt), new Map(saved)];
  function deal(): Task {
    for (;;) {
      const [task] = deck.next(1);
      const rest = rests.get(task.id);
      if (!rest?.left) return task;
      rest.left--;
    }
  }
  return {
    next: (count) => Array.from({ length: count }, deal),
    observe(groups) {
      for (const group of groups) {
        const length = Math.min(LONGEST_REST, 2 * (rests.get(group.task.id)?.length ?? 0) || 1);
        if ([0, 1].includes(passRate(group))) rests.set(group.task.id, { length, left: length });
        else rests.delete(group.task.id);
      }
    },
    state: () => structuredClone({ dealt: deck.state(), rests: [...rests] }),
  };
};
