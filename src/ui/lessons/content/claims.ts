/** What a lesson says its runs will show, in a form that the runs can refute. */
import { type Curves, type Metric, pointsOf } from '../../../experiment/curves';
import { mean } from '../../../rl/statistics';
import { score } from '../../format';

/** One number from one of the lesson's runs. */
export interface Reading extends Metric {
  /** The arm, by its place. */
  arm: number;
  at: 'first' | 'last' | 'mean';
}

/** `high` exceeds `low` by more than `margin`, or the two differ by less than `within` either way. */
export type Claim = {
  /** With `{high}` and `{low}` where the numbers go. */
  text: string;
  high: Reading | number;
  low: Reading | number;
  /** Its numbers are not shares, to be shown as percentages. */
  plain?: boolean;
} & ({ margin: number } | { within: number });

export interface Finding {
  text: string;
  holds: boolean;
}

function read(reading: Reading | number, runs: readonly Curves[]): number {
  if (typeof reading === 'number') return reading;
  const values = pointsOf(runs[reading.arm], reading).map(({ value }) => value);
  if (values.length === 0) return Number.NaN;
  return reading.at === 'mean' ? mean(values) : values[reading.at === 'first' ? 0 : values.length - 1];
}

/** `runs` has the finished run of each arm. */
export function findingsOf({ claims }: { claims: readonly Claim[] }, runs: readonly Curves[]): Finding[] {
  return claims.map((claim) => {
    const [high, low] = [read(claim.high, runs), read(claim.low, runs)];
    const show = (value: number): string => (claim.plain ? value.toPrecision(2) : score(value));
    return {
      text: claim.text.replace('{high}', show(high)).replace('{low}', show(low)),
      holds: 'within' in claim ? Math.abs(high - low) < claim.within : high - low > claim.margin,
    };
  });
}
