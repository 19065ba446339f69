/** Notices a server that cuts long prompts without an error, as Ollama does at its context length. */
import type { WarningEvent } from '../core/events';
import type { ChatRequest } from './wire';

/** Context lengths are multiples of this, and a server may keep one token free. */
const CONTEXT_UNIT = 1024;
/** Two prompts whose lengths differ by more than this factor hardly have the same number of tokens. */
const UNLIKE = 1.1;

export class CutPrompts {
  /** For each count that could be a context length, the characters of the first request that had it. */
  private readonly lengths = new Map<number, number>();
  private warned = false;

  constructor(private readonly warn: (warning: WarningEvent) => void) {}

  /** `tokens` is what the server counted in `request`. It warns once. */
  observe(request: ChatRequest, tokens: number): void {
    if (this.warned || !(this.stalled(request, tokens) || this.capped(request, tokens))) return;
    this.warned = true;
    const message =
      `The endpoint's count of prompt tokens stopped growing at ${tokens}, although the prompts grew. It may be cutting ` +
      'them, so that its model misses part of the task. Raise its context length: for Ollama, set OLLAMA_CONTEXT_LENGTH.';
    this.warn({ event: 'warning', step: 0, code: 'prompt-cut', message });
  }

  /** A later turn of an episode has all of the earlier one's prompt, and more. */
  private stalled({ messages }: ChatRequest, tokens: number): boolean {
    return tokens <= (messages.findLast(({ echo }) => echo)?.echo?.promptTokens ?? 0);
  }

  /** This also finds prompts that are too long from their first turn. */
  private capped({ messages, tools }: ChatRequest, tokens: number): boolean {
    if ((tokens + 1) % CONTEXT_UNIT > 1) return false;
    const { length } = JSON.stringify([messages, tools]);
    const first = this.lengths.get(tokens) ?? length;
    this.lengths.set(tokens, first);
    return Math.max(first, length) > UNLIKE * Math.min(first, length);
  }
}
