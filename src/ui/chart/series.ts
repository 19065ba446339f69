/** From runs to what a chart draws. */

import type { RunView } from '../../host/browser/run-view';
import { type Metric, type Point, pointsOf } from '../../host/curves';

export interface Series {
  name: string;
  points: Point[];
  /** Picks its colour, dashes and marker. */
  look: number;
  /** `faint` is a thin line alone, and `marks` are points with bars and no line. */
  kind?: 'faint' | 'marks';
}

/** One run keeps its own interval. Several give their mean, in a band from the lowest to the highest. */
export function acrossSeeds(runs: readonly RunView[], metric: Metric): Point[] {
  if (runs.length === 1) return pointsOf(runs[0], metric);
  const values = new Map<number, number[]>();
  for (const { step, value } of runs.flatMap((run) => pointsOf(run, metric)))
    values.set(step, [...(values.get(step) ?? []), value]);
  // A mean over fewer seeds would jump where one of them ends.
  const shared = [...values].filter(([, each]) => each.length === runs.length);
  return shared.map(([step, each]) => ({
    step,
    value: each.reduce((a, b) => a + b) / each.length,
    range: [Math.min(...each), Math.max(...each)],
  }));
}
