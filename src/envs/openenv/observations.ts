/** What the model reads of an OpenEnv observation, whose fields each server chooses for itself. */
import { z } from 'zod';
import type { Message, ToolSchema } from '../../core/environment';
import { isJsonObject, type JsonObject, jsonAt } from '../../core/json';
import { readTools } from '../../core/read-tools';
import { verbatim } from '../../core/reading';
import { shortError } from '../tools';

/** `metadata` may hold the answer, and the rest is bookkeeping. */
const UNSHOWN = ['metadata', 'tools', 'tool_name', 'reward', 'done'];

const chatShape = z.array(
  z.object({
    role: z.enum(['system', 'user', 'assistant', 'tool']),
    content: z.string(),
    isError: z.boolean().optional(),
    is_error: z.boolean().optional(),
  }),
);
const toolErrorShape = z.object({ error_type: z.string(), message: z.string() });
const toolResultShape = z.object({
  content: z.array(z.object({ text: z.string().optional() })),
  is_error: z.boolean().optional(),
});

/** A field `tools` that holds no named objects is the server's own, such as a player's inventory. */
export function toolsIn({ tools }: JsonObject): ToolSchema[] | undefined {
  const isTool = (each: unknown): boolean => isJsonObject(each) && ('name' in each || 'function' in each);
  if (!Array.isArray(tools) || !tools.every(isTool)) return undefined;
  const refuse = (problem: string): never => {
    throw new Error(`The server's tools cannot be read: ${problem}`);
  };
  return readTools(tools, verbatim(refuse));
}

/** Why a tool could not be run, where the model is not to blame. */
export function breakdownIn({ error }: JsonObject): string | undefined {
  const failure = toolErrorShape.safeParse(error).data;
  return failure && ['timeout', 'transport_error'].includes(failure.error_type) ? failure.message : undefined;
}

/** A lone text is shown as it is, and anything else as JSON. */
function textOf(observation: JsonObject, paths: readonly string[]): string {
  const shown = paths
    .map((path) => [path, jsonAt(observation, path) ?? ''] as const)
    .filter(([, value]) => value !== '');
  if (shown.length === 0) return '';
  const lone = shown.length === 1 ? shown[0][1] : undefined;
  return typeof lone === 'string' ? lone : JSON.stringify(Object.fromEntries(shown));
}

function toolReply({ error, result }: JsonObject): Message | undefined {
  const failure = toolErrorShape.safeParse(error).data;
  if (failure) return { role: 'tool', ...shortError(failure.message) };
  const parts = toolResultShape.safeParse(result).data;
  if (!parts) return undefined;
  const content = parts.content.flatMap(({ text }) => text ?? []).join('\n');
  return { role: 'tool', content, ...(parts.is_error && { isError: true }) };
}

function chatIn({ messages }: JsonObject, opening: boolean): Message[] | undefined {
  const chat = chatShape.safeParse(messages).data?.map(({ role, content, isError, is_error }): Message => {
    return isError || is_error ? { role, content, isError: true } : { role, content };
  });
  // Some servers send the whole history each time.
  return opening ? chat : chat?.slice(chat.findLastIndex(({ role }) => role === 'assistant') + 1);
}

/** `after` is what the observation answers. `chosen` is `env.observation`, as paths. */
export function messagesIn(observation: JsonObject, after: 'reset' | 'text' | 'call', chosen?: string[]): Message[] {
  const role = after === 'call' ? 'tool' : 'user';
  const picked = chosen && textOf(observation, chosen);
  if (picked) return [{ role, content: picked }];
  const chat = chatIn(observation, after === 'reset');
  const reply = after === 'call' && !chat?.length ? toolReply(observation) : undefined;
  if (reply) return [reply];
  if (chat && after !== 'call') return chat;
  // A call has exactly one reply.
  if (chat) {
    const content = chat.map((message) => message.content).join('\n');
    return [{ role, content, ...(chat.some(({ isError }) => isError) && { isError: true }) }];
  }
  const rest = chosen ? [] : Object.keys(observation).filter((name) => !UNSHOWN.includes(name));
  const content = textOf(observation, rest);
  return content === '' && after === 'reset' ? [] : [{ role, content }];
}
