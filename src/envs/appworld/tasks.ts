/** AppWorld's tasks, from the ids that the user lists. Its server has no route that lists them. */
import { SPLITS, type Split, type Task } from '../../core/environment';
import { InputError } from '../../core/errors';
import { derive } from '../../core/seed';

/** A scenario and the number of a variant. The server makes a path of it, and empties that folder. */
const TASK_ID = /^([A-Za-z0-9-]+)_\d+$/;

export function appWorldTasks(lists: Partial<Record<Split, string>>): Record<Split, Task[]> {
  const tasks: Record<Split, Task[]> = { train: [], dev: [], test: [], challenge: [] };
  const homes = new Map<string, Split>();
  for (const split of SPLITS) {
    // In AppWorld's own lists, a tag may follow an id after a colon.
    const ids = (lists[split] ?? '').replace(/:[^,\n]*/g, '').split(/[\s,]+/);
    for (const id of new Set(ids.filter(Boolean))) {
      const scenario = TASK_ID.exec(id)?.[1];
      if (scenario === undefined)
        throw new InputError(
          `env.taskIds.${split} has "${id.slice(0, 40)}". An AppWorld task id looks like a1b2c3d_1.`,
        );
      if (homes.has(id))
        throw new InputError(`The task ${id} is in both ${homes.get(id)} and ${split}. Keep it in one of env.taskIds.`);
      homes.set(id, split);
      tasks[split].push({ id, scenario, data: null });
    }
    // Any prefix is then a fair sample, with its scenarios whole.
    const rank = ({ scenario = '' }: Task): number => derive(0, 'appworld', scenario);
    tasks[split].sort((a, b) => rank(a) - rank(b));
  }
  if (homes.size === 0) {
    throw new InputError(
      'AppWorld needs task ids. Name its folder data/datasets with --task-ids DIR, or set env.taskIds.train and the like.',
    );
  }
  return tasks;
}
