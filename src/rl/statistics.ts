export function sum(values: readonly number[]): number {
  return values.reduce((total, value) => total + value, 0);
}

/** Zero if there are none. */
export function mean(values: readonly number[]): number {
  return sum(values) / Math.max(1, values.length);
}

/** The sample's standard deviation, over n − 1. */
export function standardDeviation(values: readonly number[]): number {
  const centre = mean(values);
  return Math.sqrt(sum(values.map((value) => (value - centre) ** 2)) / Math.max(1, values.length - 1));
}

export function allEqual(values: readonly number[]): boolean {
  return values.every((value) => value === values[0]);
}

/** Wilson's 95% interval for a share. Unlike mean ± 2 errors, it stays honest near 0 and 1. */
export function wilsonInterval(share: number, trials: number): [number, number] {
  const pull = 1.959964 ** 2 / trials;
  const centre = (share + pull / 2) / (1 + pull);
  const half = Math.sqrt(pull * share * (1 - share) + pull ** 2 / 4) / (1 + pull);
  return [share === 0 ? 0 : centre - half, share === 1 ? 1 : centre + half];
}

/**
 * The chance that at least one of `k` attempts passes, estimated without bias from `samples` ≥ `k` of which `passed` did
 * (Chen et al., 2021). It is 1 − C(samples − passed, k) / C(samples, k), as a product that cannot overflow.
 */
export function passAtK(samples: number, passed: number, k: number): number {
  let allFail = 1;
  for (let drawn = 0; drawn < k; drawn++) allFail *= Math.max(0, samples - passed - drawn) / (samples - drawn);
  return 1 - allFail;
}
