/** The text of a reply, as a client is to get it: it ends before a stop sequence, and holds no part of a call. */
import { settledPart } from '../agent/streaming';
import type { Message, ToolSchema } from '../core/environment';

/** Where a turn that ran out of tokens may have broken off: in a tag, a character, or the first key of a bare call. */
const LOOSE_END = /<[^\s<>]*$|\uFFFD+$|^\s*\{\s*("\w*)?$/;

/** How many characters at the end of `text` may be the beginning of `stop`. */
function overlap(text: string, stop: string): number {
  let length = Math.min(text.length, stop.length - 1);
  while (length > 0 && !text.endsWith(stop.slice(0, length))) length--;
  return length;
}

export class ReplyContent {
  /** A stop sequence has come. */
  stopped = false;
  private heard = '';
  private sent = '';

  constructor(
    private readonly stops: readonly string[],
    private readonly tools: readonly ToolSchema[],
    private readonly onPiece?: (piece: string) => void,
  ) {}

  /** Takes the next piece from the model, and says whether the turn is to end. */
  hear(piece: string): boolean {
    this.heard += piece;
    // The model's last piece is all that it held back, which may be a call that cannot be read.
    const text = this.beforeStop(settledPart(this.heard, this.tools));
    const held = this.stopped ? 0 : Math.max(0, ...this.stops.map((stop) => overlap(text, stop)));
    this.send(text.slice(0, text.length - held));
    return this.stopped;
  }

  /** Sends what is left, and gives the whole. The turn was `cut` if it did not end by itself. */
  end({ content, toolCalls, malformed }: Message, cut: boolean): string {
    const settled = (text: string): string => settledPart(text, this.tools);
    const whole = cut ? content.replace(LOOSE_END, settled) : content;
    const text = this.beforeStop(malformed === undefined ? whole : settled(content));
    if (toolCalls) this.sent = this.sent.trimStart();
    this.send(text);
    return text;
  }

  private beforeStop(text: string): string {
    const places = this.stops.map((stop) => text.indexOf(stop)).filter((place) => place >= 0);
    this.stopped ||= places.length > 0;
    return text.slice(0, Math.min(text.length, ...places));
  }

  private send(text: string): void {
    if (text.length <= this.sent.length) return;
    this.onPiece?.(text.slice(this.sent.length));
    this.sent = text;
  }
}
