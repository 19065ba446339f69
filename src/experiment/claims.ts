/** The verdict on a claim that was written down before the experiment ran. */
import type { Claim } from './design';
import { meanWithInterval } from './intervals';
import { metricMeasure } from './measures';
import { finishedRuns, type Results } from './results';

export type Verdict = 'held' | 'reversed' | 'too close to tell' | 'not measured';

export interface Judgement {
  verdict: Verdict;
  /** `higher` minus `lower`, on each seed that has both. */
  differences: number[];
}

function valueOn(results: Results, variant: string, seed: number, { metric, gain }: Claim): number | undefined {
  const run = finishedRuns(results, variant).find((each) => each.seed === seed);
  if (!run) return undefined;
  const measure = metricMeasure(metric);
  const [start, end] = [gain ? measure.start?.(run)?.value : 0, measure.end(run)?.value];
  return start === undefined || end === undefined ? undefined : end - start;
}

/** There is no verdict until every seed is in, since the seeds that finished may be the lucky ones. */
export function judge(results: Results, claim: Claim): Judgement {
  const differences = results.seeds.flatMap((seed) => {
    const [higher, lower] = [claim.higher, claim.lower].map((variant) => valueOn(results, variant, seed, claim));
    return higher === undefined || lower === undefined ? [] : higher - lower;
  });
  if (differences.length < results.seeds.length) return { verdict: 'not measured', differences };
  const [low, high] = meanWithInterval(differences)?.range ?? [Number.NEGATIVE_INFINITY, Number.POSITIVE_INFINITY];
  return { verdict: low > claim.margin ? 'held' : high < claim.margin ? 'reversed' : 'too close to tell', differences };
}
