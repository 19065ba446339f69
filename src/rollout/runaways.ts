/**
 * Gives up on an environment that runs away in every episode, since each such episode takes a whole budget or time-out.
 * The verdict rests on chosen episodes and not on the first to end, so timing cannot change it.
 */
import type { Task } from '../core/environment';
import { InputError } from '../core/errors';
import { isFault, type Rollout } from '../core/trajectory';

/** Tasks that must run away, before any has done otherwise. */
const PATIENCE = 5;
const RUNAWAY = /budget exceeded|did not answer within/;

export class Runaways {
  private readonly tasks = new Set<string>();
  private cleared = false;

  /** Which of these episodes decide: the first of each task that is new, for as many as are still needed. */
  witnesses(tasks: readonly Task[]): Set<number> {
    const firsts = new Map<string, number>();
    for (const [episode, { id }] of tasks.entries()) {
      if (this.cleared || this.tasks.size + firsts.size >= PATIENCE) break;
      if (!this.tasks.has(id) && !firsts.has(id)) firsts.set(id, episode);
    }
    return new Set(firsts.values());
  }

  /** For an environment that is known to have played an episode to its end. */
  clear(): void {
    this.cleared = true;
  }

  /** Takes a witness's ending, and throws if that settles it. */
  hear(rollout: Rollout): void {
    if (!isFault(rollout) || !RUNAWAY.test(rollout.fault)) this.cleared = true;
    else if (!this.cleared && this.tasks.add(rollout.task.id).size === PATIENCE) {
      throw new InputError(
        `The environment ran too long or grew too large on each of its first ${PATIENCE} tasks, so the rest were not played. Mend it, and start a new run. The fault: ${rollout.fault}`,
      );
    }
  }
}
