/** Tells a run whose prompts are all too long from one that only drew a few long ones. */
import type { Task } from '../core/environment';
import { InputError } from '../core/errors';
import { isFault, NO_ROOM, type Rollout, type Simulator } from '../core/trajectory';

/** Tasks that are tried, evenly spread over all of them. */
const SAMPLE = 200;

const isTooLong = (rollout: Rollout): boolean => isFault(rollout) && rollout.fault.includes(NO_ROOM);

/** Looks at other tasks only if none of `rollouts` had room. */
export async function checkSomeTaskFits(
  rollouts: readonly Rollout[],
  tasks: readonly Task[],
  simulator: Pick<Simulator, 'demonstrate'>,
  signal: AbortSignal,
): Promise<void> {
  const [first] = rollouts.filter(isFault);
  if (!first || !rollouts.every(isTooLong)) return;
  const stride = Math.ceil(tasks.length / SAMPLE);
  const jobs = tasks.flatMap((task, i) => (i % stride === 0 ? { task, script: [] } : []));
  if (!(await simulator.demonstrate(jobs, signal)).every(isTooLong)) return;
  throw new InputError(
    `None of ${jobs.length} training tasks can be played. On task ${first.task.id}: ${first.fault} in a new run.`,
  );
}
