import type { RunConfig } from '../core/config';
import type { Task } from '../core/environment';
import { InputError } from '../core/errors';
import { derive } from '../core/seed';
import type { Simulator } from '../core/trajectory';
import { tasksOf } from './evaluate';

export const syntheticKey = (seed: number): number => derive(seed, 'synthetic');

/** The environment's own, as many as the run asks for, and then the synthetic ones. */
export async function trainingTasks(
  { trainTasks, syntheticTasks, seed }: RunConfig,
  simulator: Simulator,
): Promise<Task[]> {
  const own = (await tasksOf(simulator, 'train')).slice(0, trainTasks);
  const fresh = syntheticTasks > 0 ? await simulator.generate(syntheticTasks, syntheticKey(seed)) : [];
  if (fresh.length < syntheticTasks)
    throw new InputError(
      `The environment made only ${fresh.length} new tasks that passed their checks. Lower syntheticTasks.`,
    );
  return [...own, ...fresh];
}
