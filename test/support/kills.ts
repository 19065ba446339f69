/** What the tests that kill a process and a tab have in common. `REHEARSE_KILLS=50` makes them long. */
import { derive, uniformStream } from '../../src/core/seed';

export const KILLS = Number(process.env.REHEARSE_KILLS ?? 3);
export const STEPS = 8;

/** Of the default preset. The curriculum has a state, which a resume has to bring back too. */
export const SMALL_RUN = {
  tasksPerStep: 3,
  groupSize: 4,
  curriculum: 'adaptive',
  'eval.devTasks': 4,
  'eval.testTasks': 4,
  'engine.threads': 1,
};

/** Every other one is inside a write to storage, and the rest go by the clock. `share` says how far on. */
export function moments(key: string) {
  const random = uniformStream(derive(1, key));
  return Array.from({ length: KILLS }, (_, i) => ({ inWrite: i % 2 === 0, share: random() }));
}
