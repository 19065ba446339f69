import type { RunConfig } from '../core/config';

/** It does not depend on where the run stops, so going on from there changes nothing. */
export function learningRateAt(
  step: number,
  { learningRate, warmupSteps, decayAfter = Infinity }: RunConfig['optimizer'],
): number {
  return learningRate * Math.min(1, step / Math.max(1, warmupSteps)) * Math.min(1, decayAfter / step);
}
