/** Times contenders in turn, so that a change in the machine's load falls on all. */

const SAMPLE_MS = 200;

/** Does the work so many times, and gives the milliseconds that took. */
export type Timer = (repeats: number) => Promise<number>;

export interface Summary {
  median: number;
  low: number;
  high: number;
}

/** Finding out also warms the code up. */
async function repeatsFor(timer: Timer): Promise<number> {
  await timer(1); // this one may compile
  let repeats = 1;
  while ((await timer(repeats)) < SAMPLE_MS) repeats *= 2;
  return repeats;
}

/** For each timer, the milliseconds of one repeat in each round. Long work is done once a round, with no warming up. */
export async function interleave(timers: readonly Timer[], rounds: number, long = false): Promise<number[][]> {
  const entries: { timer: Timer; repeats: number; samples: number[] }[] = [];
  for (const timer of timers) entries.push({ timer, repeats: long ? 1 : await repeatsFor(timer), samples: [] });
  for (let round = 0; round < rounds; round++) {
    for (const { timer, repeats, samples } of round % 2 ? entries.toReversed() : entries) {
      samples.push((await timer(repeats)) / repeats);
    }
  }
  return entries.map(({ samples }) => samples);
}

export function summarise(samples: readonly number[]): Summary {
  const sorted = samples.toSorted((a, b) => a - b);
  const median = (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
  return { median, low: sorted[0], high: sorted[sorted.length - 1] };
}
