/** Means over seeds, with 95% Student-t intervals. */
import { mean, standardDeviation } from '../rl/statistics';

export interface Estimate {
  value: number;
  range?: [low: number, high: number];
}

/** P(|T| < √degrees · tan(angle)). For whole degrees of freedom it is a finite series in the cosine. */
function centralMass(angle: number, degrees: number): number {
  const odd = degrees % 2;
  let series = 0;
  for (let power = odd, term = Math.cos(angle) ** odd; power <= degrees - 2; power += 2) {
    series += term;
    term *= (Math.cos(angle) ** 2 * (power + 1)) / (power + 2);
  }
  return odd ? (2 / Math.PI) * (angle + Math.sin(angle) * series) : Math.sin(angle) * series;
}

/** The 97.5th percentile of Student's t, by bisection. */
export function criticalT(degrees: number): number {
  let [low, high] = [0, Math.PI / 2];
  while (high - low > 1e-13) {
    const middle = (low + high) / 2;
    if (centralMass(middle, degrees) < 0.95) low = middle;
    else high = middle;
  }
  return Math.sqrt(degrees) * Math.tan(low);
}

/** One value has no interval, and none has no mean. */
export function meanWithInterval(values: readonly number[]): Estimate | undefined {
  if (values.length === 0) return undefined;
  const value = mean(values);
  if (values.length === 1) return { value };
  const half = (criticalT(values.length - 1) * standardDeviation(values)) / Math.sqrt(values.length);
  return { value, range: [value - half, value + half] };
}
