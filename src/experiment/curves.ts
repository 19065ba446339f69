/** A metric of a run, step by step. */
import { type Counts, countsOf, totalCounts } from '../core/counts';
import type { Split } from '../core/environment';
import type { EvalEvent, StepEvent } from '../core/events';

export interface Metric {
  /** `train` is the steps' own rollouts. Any other is that split's evaluations. */
  split: Split;
  name: string;
}

export interface Point {
  step: number;
  value: number;
  range?: [low: number, high: number];
  /** The episodes behind the value. */
  counts?: Counts;
}

export interface Curves {
  steps: readonly StepEvent[];
  evals: readonly EvalEvent[];
}

export function pointsOf({ steps, evals }: Curves, { split, name }: Metric): Point[] {
  const events = split === 'train' ? steps : evals.filter((event) => event.split === split);
  const points = events.map((event): Point => {
    const own = { step: event.step, counts: countsOf(event) };
    return event.event === 'eval' && name === 'success'
      ? { ...own, value: event.success, range: event.interval }
      : { ...own, value: event.metrics[name] };
  });
  return points.filter(({ value }) => Number.isFinite(value));
}

/** For runs that differ only in their seed. One keeps its own interval. Several give their mean, lowest and highest. */
export function acrossSeeds(runs: readonly Curves[], metric: Metric): Point[] {
  if (runs.length === 1) return pointsOf(runs[0], metric);
  const byStep = new Map<number, Point[]>();
  for (const point of runs.flatMap((run) => pointsOf(run, metric)))
    byStep.set(point.step, [...(byStep.get(point.step) ?? []), point]);
  // A mean over fewer seeds would jump where one of them ends.
  const shared = [...byStep].filter(([, points]) => points.length === runs.length);
  return shared.map(([step, points]) => {
    const each = points.map(({ value }) => value);
    return {
      step,
      value: each.reduce((a, b) => a + b) / each.length,
      range: [Math.min(...each), Math.max(...each)],
      counts: totalCounts(points.map(({ counts }) => counts)),
    };
  });
}
