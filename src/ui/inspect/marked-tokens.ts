import type { Trace } from '../../core/events';

export interface MarkedToken {
  text: string;
  /** `tool` is all that comes between and after the model's turns. */
  source: 'prompt' | 'model' | 'tool';
  /** These three are known only for the model's tokens, and `after` only in a scored group. */
  advantage?: number;
  before?: number;
  after?: number;
}

export function markedTokens(trace: Trace, vocabulary: Record<number, string>): MarkedToken[] {
  const { tokens, turns, advantages, logprobs, updated } = trace;
  let sampled = 0;
  return tokens.map((token, at): MarkedToken => {
    const text = vocabulary[token] ?? '';
    if (!turns.some(([start, length]) => start <= at && at < start + length))
      return { text, source: turns.length === 0 || at < turns[0][0] ? 'prompt' : 'tool' };
    const t = sampled++;
    return {
      text,
      source: 'model',
      advantage: advantages[t],
      before: Math.exp(logprobs[t]),
      after: updated && Math.exp(updated[t]),
    };
  });
}
