import type { RunEvent } from '../core/events';
import type { RunStore } from '../core/run-store';

/** Events in one write. */
const BATCH = 16;

/** Copies the checkpoints and events of `from`, but not its header. With `upTo`, only what led to that step. */
export async function copyRun(from: RunStore, to: RunStore, upTo?: number): Promise<void> {
  const belongs = (event: RunEvent): boolean =>
    upTo === undefined ||
    event.event === 'warm-start' ||
    (event.event !== 'done' && 'step' in event && event.step <= upTo);
  const batch: RunEvent[] = [];
  for await (const event of from.replay()) {
    if (belongs(event)) batch.push(event);
    if (batch.length === BATCH) await to.append(batch.splice(0));
  }
  await to.append(batch);
  const kept = await from.steps();
  // A run that is training may have dropped that checkpoint by now, and the copy must then fail.
  const steps = upTo === undefined ? kept : [...kept.filter((step) => step < upTo), upTo];
  for (const step of steps) await to.commit(await from.checkpoint(step), [], steps);
}
