/** What is read off each run of a comparison. */
import { type Counts, countsOf, totalCounts } from '../core/counts';
import { mean, sum } from '../rl/statistics';
import { type Curves, type Metric, pointsOf } from './curves';
import { metricNamed } from './design';
import type { Estimate } from './intervals';

export const DEV_SUCCESS: Metric = { split: 'dev', name: 'success' };

/** A score also has the episodes that it rests on. */
export type Reading = Estimate & { counts?: Counts };

export interface Measure {
  name: string;
  start?(run: Curves): Reading | undefined;
  end(run: Curves): Reading | undefined;
  /** Whether the run measured its way to the end without ever getting a value. */
  never?(run: Curves): boolean;
  /** Decimals, where they do not follow from the size of the values. */
  digits?: number;
}

export function metricMeasure(text: string): Measure {
  const metric = metricNamed(text);
  const at = (run: Curves, step: number): Reading | undefined =>
    pointsOf(run, metric).find((point) => point.step === step);
  return {
    name: text,
    // The rollouts of step 1 are played with the weights of step 0.
    start: (run) => at(run, metric.split === 'train' ? 1 : 0),
    end: (run) => at(run, run.steps.at(-1)?.step ?? 0),
  };
}

function total({ steps }: Curves, name: string, lastStep = Number.POSITIVE_INFINITY): Estimate | undefined {
  const values = steps
    .filter(({ step }) => step <= lastStep)
    .map(({ seconds, metrics }) => (name === 'seconds' ? seconds : metrics[name]));
  return values.every(Number.isFinite) ? { value: sum(values) } : undefined;
}

function meanOnDev(run: Curves): Reading | undefined {
  const points = pointsOf(run, DEV_SUCCESS);
  if (points.length === 0) return undefined;
  return { value: mean(points.map(({ value }) => value)), counts: totalCounts(points.map(({ counts }) => counts)) };
}

const CURVE_MEAN: Measure = { name: 'Mean dev success over the curve', end: meanOnDev };

/** What ranks a grid, and what breaks its ties. */
export const RANKING_MEASURES = [metricMeasure('dev:success'), CURVE_MEAN];

function episodesPlayed(run: Curves): Reading | undefined {
  const played = total(run, 'episodes');
  return played && { ...played, counts: totalCounts(run.steps.map(countsOf)) };
}

export function measuresOf(metrics: readonly string[], threshold: number): Measure[] {
  const reachedAt = (run: Curves): number | undefined =>
    pointsOf(run, DEV_SUCCESS).find(({ value }) => value >= threshold)?.step;
  const costOf = (
    unit: string,
    digits: number,
    until: (run: Curves, step: number) => Estimate | undefined,
  ): Measure => ({
    name: `${unit} to ${threshold} on dev`,
    digits,
    end(run) {
      const step = reachedAt(run);
      return step === undefined ? undefined : until(run, step);
    },
    never: (run) => pointsOf(run, DEV_SUCCESS).length > 0 && reachedAt(run) === undefined,
  });
  return [
    ...metrics.map(metricMeasure),
    CURVE_MEAN,
    { name: 'Episodes played', digits: 0, end: episodesPlayed },
    costOf('Steps', 1, (_, step) => ({ value: step })),
    costOf('Tokens', 0, (run, step) => total(run, 'num_tokens', step)),
    costOf('Seconds', 1, (run, step) => total(run, 'seconds', step)),
  ];
}
