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
