/** One curve for runs that differ only in their seed. */
import { type Curves, type Metric, type Point, pointsOf } from './curves';

/** One run keeps its own interval. Several give their mean, in a band from the lowest to the highest. */
export function acrossSeeds(runs: readonly Curves[], metric: Metric): Point[] {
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
