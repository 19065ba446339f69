/** A curriculum picks each step's tasks. */
import type { Task } from '../core/environment';
import type { Json } from '../core/json';
import { derive, shuffled } from '../core/seed';
import type { Group } from '../core/trajectory';
import { mean } from './statistics';

export interface Curriculum {
  next(count: number): Task[];
  /** Hears how the tasks went. */
  observe(groups: readonly Group[]): void;
  /** Given back to the constructor, this goes on from the same place. */
  state(): Json;
}

export type CurriculumFactory = (tasks: readonly Task[], seed: number, state?: Json) => Curriculum;

export function passRate({ trajectories }: Group): number {
  return mean(trajectories.map(({ outcome }) => Number(outcome.success)));
}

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
  return { next: (count) => Array.from({ length: count }, deal), observe() {}, state: () => dealt };
};
