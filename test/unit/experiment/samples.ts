/** Results made up so that their statistics can be worked out on paper. */
import type { Results, RunResult } from '../../../src/experiment/results';
import { wilsonInterval } from '../../../src/rl/statistics';

export const ODD_NAME = '<b>a|b</b> & "c"';

/** `dev` has the success at each step from 0. Step n takes n seconds and 100n tokens, and has an entropy of 1/n. */
export function sampleRun(variant: string, seed: number, dev: number[], status = 'finished'): RunResult {
  const evalAt = (split, step) => ({
    event: 'eval',
    split,
    step,
    tasks: 100,
    success: dev[step],
    interval: wilsonInterval(dev[step], 100),
    metrics: {},
  });
  const steps = dev.slice(1).map((_, i) => ({
    event: 'step',
    step: i + 1,
    seconds: i + 1,
    metrics: { episodes: 8, num_tokens: 100 * (i + 1), entropy: 1 / (i + 1) },
  }));
  const evals = [...dev.map((_, step) => evalAt('dev', step)), evalAt('test', 0), evalAt('test', dev.length - 1)];
  return { variant, seed, folder: `runs/${seed}`, status, settings: {}, steps, evals } as RunResult;
}

export function sampleResults(changes: Partial<Results> = {}): Results {
  return {
    format: 'rehearse-experiment',
    version: 1,
    title: 'A sample',
    seeds: [1, 2, 3],
    threshold: 0.7,
    comparisons: [
      { title: 'One <i>against</i> another', variants: ['base', ODD_NAME], metrics: ['test:success', 'train:entropy'] },
    ],
    runs: [
      sampleRun('base', 1, [0.2, 0.3, 0.5]),
      sampleRun('base', 2, [0.2, 0.4, 0.6]),
      sampleRun('base', 3, [0.2, 0.5, 0.7]),
      // Out of order, since pairs go by seed.
      sampleRun(ODD_NAME, 3, [0.2, 0.7, 1]),
      sampleRun(ODD_NAME, 1, [0.2, 0.8, 0.6]),
      sampleRun(ODD_NAME, 2, [0.2, 0.6, 0.8]),
    ],
    ...changes,
  };
}
