/** Which steps of a long run keep a checkpoint or their transcripts. */
import type { RunConfig } from '../core/config';
import type { RunEvent } from '../core/events';

/**
 * Up to `count` evenly spaced steps before `step`. The spacing doubles as a run grows, so each was among those kept
 * at every earlier step.
 */
export function spacedSteps(step: number, count: number): number[] {
  if (count === 0) return [];
  let spacing = 1;
  while (step / spacing > count + 1) spacing *= 2;
  return Array.from({ length: Math.ceil(step / spacing) - 1 }, (_, i) => (i + 1) * spacing);
}

/** Leaves out the transcripts that are not kept, so that each doubling of a run's length adds the same to its size. */
export function thinned(events: readonly RunEvent[], { steps, transcriptSteps }: RunConfig): RunEvent[] {
  return events.filter((event) => {
    if (event.event !== 'episodes' || event.step === steps) return true;
    let spacing = 1;
    while (event.step > spacing * transcriptSteps) spacing *= 2;
    return event.step % spacing === 0;
  });
}
