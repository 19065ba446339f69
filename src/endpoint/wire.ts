/** Messages as the chat-completions protocol writes them. */
import { z } from 'zod';
import type { Message, ToolCall, ToolSchema } from '../core/environment';
import { isJsonObject, type JsonObject } from '../core/json';

export interface ChatRequest {
  messages: readonly Message[];
  tools?: readonly ToolSchema[];
  temperature?: number;
}

/** A reply names its call by an id. Our messages have none, and answer their calls in order. */
function wireMessages(messages: readonly Message[]): JsonObject[] {
  let calls = 0;
  let unanswered: string[] = [];
  return messages.map(({ role, content, toolCalls = [] }): JsonObject => {
    if (role === 'tool') {
      const id = unanswered.shift();
      return id === undefined ? { role: 'user', content } : { role, tool_call_id: id, content };
    }
    unanswered = toolCalls.map(() => `call${String(calls++).padStart(5, '0')}`);
    if (toolCalls.length === 0) return { role, content };
    const written = toolCalls.map(({ name, arguments: given }, i) => ({
      id: unanswered[i],
      type: 'function',
      function: { name, arguments: typeof given === 'string' ? given : JSON.stringify(given) },
    }));
    return { role, content: content || null, tool_calls: written };
  });
}

export function requestBody(model: string, { messages, tools = [], temperature }: ChatRequest): string {
  return JSON.stringify({
    model,
    messages: wireMessages(messages),
    tools: tools.length > 0 ? tools.map((tool) => ({ type: 'function', function: tool })) : undefined,
    temperature,
  });
}

export function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

const choiceSchema = z.object({
  finish_reason: z.string().nullish(),
  message: z.object({
    content: z.union([z.string(), z.array(z.object({ text: z.string().optional() }))]).nullish(),
    refusal: z.string().nullish(),
    tool_calls: z.array(z.object({ function: z.object({ name: z.string(), arguments: z.unknown() }) })).nullish(),
  }),
});
const completionSchema = z.object({ choices: z.array(choiceSchema).min(1) });

/** Arguments that are no object stay as text. */
function callOf({ name, arguments: given }: { name: string; arguments: unknown }): ToolCall {
  const value = typeof given === 'string' ? parsed(given.trim() || '{}') : (given ?? {});
  return { name, arguments: isJsonObject(value) ? value : String(given) };
}

/** The model's turn, without its thinking; `undefined` if `body` is no completion. Throws if the turn is not whole. */
export function turnIn(body: string): Message | undefined {
  const choice = completionSchema.safeParse(parsed(body)).data?.choices[0];
  if (!choice) return undefined;
  const { content, refusal, tool_calls: calls } = choice.message;
  if (choice.finish_reason === 'length') throw new Error('The endpoint cut its reply off at a token limit');
  if (refusal || choice.finish_reason === 'content_filter') throw new Error('The endpoint declined to reply');
  const text = Array.isArray(content) ? content.map((part) => part.text ?? '').join('') : (content ?? '');
  const turn: Message = { role: 'assistant', content: text.replace(/^\s*<think>.*?<\/think>/s, '').trim() };
  return calls?.length ? { ...turn, toolCalls: calls.map((call) => callOf(call.function)) } : turn;
}

/** What a server says went wrong. Servers put it in different places. */
export function complaintIn(body: string): string {
  const value = parsed(body);
  if (!isJsonObject(value)) return body.trimStart().startsWith('<') ? '' : body;
  const found = isJsonObject(value.error) ? value.error.message : (value.error ?? value.message ?? value.detail);
  return typeof found === 'string' ? found : '';
}
