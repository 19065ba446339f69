/** The last line of a terminal, redrawn in place. */
import { fstatSync } from 'node:fs';

const TICK_MS = 1000;
const ERASE = '\r\x1b[K';
/** A line that wrapped could not be erased, and only the terminal knows how wide a file's name is. */
const unwrapped = (text: string): string => `\x1b[?7l${text}\x1b[?7h`;

export class StatusLine {
  private shown = false;
  private timer?: NodeJS.Timeout;

  /** The reader of a pipe, such as `tee`, would write into the middle of the line. */
  static get isPossible(): boolean {
    return process.stderr.isTTY === true && process.env.TERM !== 'dumb' && !fstatSync(1).isFIFO();
  }

  /** Draws it now and, if it `ticks`, every second until it is cleared. */
  show(text: (width: number) => string | undefined, ticks: boolean): void {
    const draw = (): boolean => process.stderr.write(ERASE + unwrapped(text(process.stderr.columns || 80) ?? ''));
    clearInterval(this.timer);
    if (ticks) this.timer = setInterval(draw, TICK_MS).unref();
    this.shown = true;
    draw();
  }

  clear(): void {
    if (this.shown) process.stderr.write(ERASE);
    clearInterval(this.timer);
    this.shown = false;
  }
}
