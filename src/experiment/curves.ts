/** A metric of a run, step by step. */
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
}

export interface Curves {
  steps: readonly StepEvent[];
  evals: readonly EvalEvent[];
}

export function pointsOf({ steps, evals }: Curves, { split, name }: Metric): Point[] {
  const points: Point[] =
    split === 'train'
      ? steps.map(({ step, metrics }) => ({ step, value: metrics[name] }))
      : evals
          .filter((event) => event.split === split)
          .map(({ step, success, interval, metrics }) =>
            name === 'success' ? { step, value: success, range: interval } : { step, value: metrics[name] },
          );
  return points.filter(({ value }) => Number.isFinite(value));
}

/** For runs that differ only in their seed. One keeps its own interval. Several give their mean, lowest and highest. */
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
