/**
 * Firefox looks for finished GPU work only every 100 ms, and at each submission. So while the host is waiting, we keep
 * submitting nothing. If a hidden tab's timers are throttled, a wait just ends at Firefox's own next look.
 */

const FIRST_PAUSE_MS = 1;
/** Each pause is this much longer than the last, so a long wait adds about 25 empty submissions and no more. */
const GROWTH = 1.2;
const FIREFOX_PAUSE_MS = 100;

export class Polling {
  private readonly needed = typeof navigator !== 'undefined' && /\bFirefox\//.test(navigator.userAgent);
  private waits = 0;
  private timer: ReturnType<typeof setTimeout> | undefined;

  constructor(private readonly submit: (commands: GPUCommandBuffer[]) => void) {}

  during<Result>(wait: Promise<Result>): Promise<Result> {
    if (!this.needed) return wait;
    this.waits++;
    this.pollAfter(FIRST_PAUSE_MS);
    return wait.finally(() => {
      if (--this.waits === 0) clearTimeout(this.timer);
    });
  }

  private pollAfter(ms: number): void {
    clearTimeout(this.timer);
    if (ms >= FIREFOX_PAUSE_MS) return;
    this.timer = setTimeout(() => {
      this.submit([]);
      this.pollAfter(ms * GROWTH);
    }, ms);
  }
}
