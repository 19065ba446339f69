/** Times work on the device from the host, and works out from that how much work to submit at once. */

export interface Stopwatch {
  /** Milliseconds until the device has done `work` so many times. With no repeats it is the wait for a readback. */
  time(work: () => void, repeats: number): Promise<number>;
}

export function stopwatch(settle: () => Promise<void>): Stopwatch {
  return {
    async time(work, repeats): Promise<number> {
      const start = performance.now();
      for (let i = 0; i < repeats; i++) work();
      await settle();
      return performance.now() - start;
    },
  };
}

/** Longer submissions hold up drawing, and Windows resets a GPU that is busy for 2 s. */
const SUBMISSION_MS = 100;
/** Below this, cutting a kernel up would cost more than it is worth on any adapter. */
const LEAST_COST = 1e8;
const SAMPLE_MS = 30;
const MOST_REPEATS = 1024;

/**
 * The cost that the device gets through in `SUBMISSION_MS`, given work of a known cost that has been run before. A sample
 * is long beside the wait for a readback, which is 100 ms in Firefox. The wait is not taken off, so this errs low.
 */
export async function costPerSubmission(watch: Stopwatch, work: () => void, cost: number): Promise<number> {
  const enough = SAMPLE_MS + 3 * (await watch.time(work, 0));
  for (let repeats = 1; ; ) {
    const ms = Math.max(await watch.time(work, repeats), 0.1);
    if (ms >= enough || repeats === MOST_REPEATS) return Math.max(LEAST_COST, (SUBMISSION_MS * repeats * cost) / ms);
    repeats = Math.min(MOST_REPEATS, Math.ceil((1.5 * repeats * enough) / ms));
  }
}
