/** A curriculum picks each step's tasks. */
import type { Task } from '../core/environment';
import type { Json } from '../core/json';
import { derive, shuffled } from '../core/seed';

export interface Curriculum {
  next(count: number): Task[];
  /** Given back to the constructor, this goes on from the same place. */
  state(): Json;
}

export type CurriculumFactory = (tasks: readonly Task[], seed: number, state?: Json) => Curriculum;

/** Every task once in a random order, then all of them again in another. */
export const uniform: CurriculumFactory = (tasks, seed, state) => {
  let dealt = typeof state === 'number' ? state : 0;
  let order: Task[] | undefined;
  function deal(): Task {
    const place = dealt % tasks.length;
    if (!order || place === 0) order = shuffled(tasks, derive(seed, 'epoch', Math.floor(dealt / tasks.length)));
    dealt++;
    return order[place];
  }
  return { next: (count) => Array.from({ length: count }, deal), state: () => dealt };
};
