/** When a request may begin. */

import { serialQueue } from '../core/queue';
import { semaphore } from '../core/semaphore';
import { sleep } from '../core/sleep';

/** Lets requests through in the order that they came: a few at once, evenly spaced. */
export class Gate {
  private readonly enter: () => Promise<() => void>;
  private readonly inTurn = serialQueue();
  private opensAt = 0;

  constructor(
    atOnce: number,
    private readonly gapMs: number,
  ) {
    this.enter = semaphore(atOnce);
  }

  /** A server's wish for a pause holds for every request, not only the one that heard it. */
  hold(ms: number): void {
    this.opensAt = Math.max(this.opensAt, performance.now() + ms);
  }

  /** Runs `work` once fewer than the limit are running. */
  async admit<Result>(work: () => Promise<Result>): Promise<Result> {
    const leave = await this.enter();
    return work().finally(leave);
  }

  /** Returns when the next request is due. */
  pace(signal: AbortSignal): Promise<void> {
    return this.inTurn(async () => {
      while (performance.now() < this.opensAt) await sleep(this.opensAt - performance.now(), signal);
      signal.throwIfAborted();
      this.hold(this.gapMs);
    });
  }
}
