import type { WarningEvent } from '../core/events';
import type { RunStore } from '../core/run-store';

/** Goes back past a damaged last checkpoint. Returns what to report. */
export async function recover(store: RunStore): Promise<WarningEvent[]> {
  const dropped = await store.dropDamaged();
  if (dropped === undefined) return [];
  const step = Math.max(...(await store.steps()));
  const message = `The checkpoint of step ${dropped} was damaged, so the run goes on from step ${step}. If this repeats, check the disk.`;
  const warning: WarningEvent = { event: 'warning', step, code: 'damaged-checkpoint', message };
  await store.append([warning]);
  return [warning];
}
