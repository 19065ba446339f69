/** The tokens that an endpoint says it used, and what they cost. */
import { z } from 'zod';
import type { RunConfig } from '../core/config';
import { parseJson } from '../core/json';

export interface Usage {
  /** Completions received, whether or not they were of use. */
  requests: number;
  /** Those of them that did not say what they used. */
  unreported: number;
  inputTokens: number;
  /** The part of the input that the provider had cached. */
  cachedInputTokens: number;
  /** Thinking included. */
  outputTokens: number;
}

export const NO_USAGE: Usage = { requests: 0, unreported: 0, inputTokens: 0, cachedInputTokens: 0, outputTokens: 0 };

const tokens = z.int().min(0);
const usageSchema = z.object({
  prompt_tokens: tokens.positive(),
  completion_tokens: tokens,
  total_tokens: tokens.nullish(),
  prompt_tokens_details: z.object({ cached_tokens: tokens.nullish() }).nullish(),
});
const replySchema = z.object({ choices: z.array(z.unknown()), usage: usageSchema.optional().catch(undefined) });

/** `sum`, with a reply that did not say what it used. */
export function withUnreported(sum: Usage): Usage {
  return { ...sum, requests: sum.requests + 1, unreported: sum.unreported + 1 };
}

/** `sum`, with what the reply `body` used. */
export function withUsageIn(body: string, sum: Usage): Usage {
  const reply = replySchema.safeParse(parseJson(body)).data;
  if (!reply) return sum;
  if (!reply.usage) return withUnreported(sum);
  const { prompt_tokens: input, completion_tokens: output, total_tokens: total, prompt_tokens_details } = reply.usage;
  return {
    ...sum,
    requests: sum.requests + 1,
    inputTokens: sum.inputTokens + input,
    cachedInputTokens: sum.cachedInputTokens + Math.min(input, prompt_tokens_details?.cached_tokens ?? 0),
    // A provider may count thinking in the total alone.
    outputTokens: sum.outputTokens + Math.max(output, (total ?? 0) - input),
  };
}

export function promptTokensIn(body: string): number | undefined {
  return replySchema.safeParse(parseJson(body)).data?.usage?.prompt_tokens;
}

/** In the currency of the prices; `undefined` without them. */
export function costOf(usage: Usage, prices: RunConfig['endpoint']): number | undefined {
  const { inputPrice, outputPrice, cachedInputPrice = inputPrice } = prices;
  if (inputPrice === undefined || outputPrice === undefined || cachedInputPrice === undefined) return undefined;
  const { inputTokens, cachedInputTokens: cached, outputTokens } = usage;
  return ((inputTokens - cached) * inputPrice + cached * cachedInputPrice + outputTokens * outputPrice) / 1e6;
}
