/** How many episodes a score rests on. Leaving out the hard ones raises a score, so it is never shown without these. */
import type { EvalEvent, StepEvent } from './events';

export interface Counts {
  counted: number;
  leftOut: number;
}

export function countsOf(event: EvalEvent | StepEvent): Counts {
  const { episodes = 0, faults = 0 } = event.metrics;
  return { counted: event.event === 'eval' ? event.tasks : episodes, leftOut: faults };
}

export function totalCounts(all: readonly (Counts | undefined)[]): Counts {
  const total = (name: keyof Counts): number => all.reduce((sum, each) => sum + (each?.[name] ?? 0), 0);
  return { counted: total('counted'), leftOut: total('leftOut') };
}

export function countsText({ counted, leftOut }: Counts, noun = 'episode'): string {
  return `${counted} ${noun}${counted === 1 ? '' : 's'}, ${leftOut} left out`;
}
