import type { RunConfig } from '../core/config';
import { InputError } from '../core/errors';

/** A step holds all its trajectories in memory until it has learnt from them. */
const MAX_EPISODES = 16_384;

export function checkStepSize({ tasksPerStep, groupSize }: RunConfig): void {
  if (tasksPerStep * groupSize <= MAX_EPISODES) return;
  const [wanted, most] = [tasksPerStep * groupSize, MAX_EPISODES].map((count) => count.toLocaleString('en'));
  throw new InputError(
    `tasksPerStep=${tasksPerStep} and groupSize=${groupSize} make ${wanted} episodes a step, and the limit is ${most}. Lower either, and take more steps.`,
  );
}
