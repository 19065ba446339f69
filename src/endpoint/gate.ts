/** When a request may begin. */

import { serialQueue } from '../core/queue';
import { sleep } from '../core/sleep';

/** Lets requests through in the order that they came: a few at once, evenly spaced. */
export class Gate {
  private readonly waiting: (() => void)[] = [];
  private readonly inTurn = serialQueue();
  private opensAt = 0;

  constructor(
    private free: number,
    private readonly gapMs: number,
  ) {}

  /** A server's wish for a pause holds for every request, not only the one that heard it. */
  hold(ms: number): void {
    this.opensAt = Math.max(this.opensAt, performance.now() + ms);
  }

  /** Runs `work` once fewer than the limit are running. */
  async admit<Result>(work: () => Promise<Result>): Promise<Result> {
    if (this.free > 0) this.free--;
    else await new Promise<void>((resolve) => this.waiting.push(resolve));
    try {
      return await work();
    } finally {
      const next = this.waiting.shift();
      if (next) next();
      else this.free++;
    }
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
