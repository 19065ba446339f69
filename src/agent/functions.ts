/** The agent's loop with a caller's own tool functions in place of an environment. */
import type { AgentSpec } from '../core/agent-spec';
import type { Episode, Message, ToolCall, ToolSchema } from '../core/environment';
import { InputError } from '../core/errors';
import type { JsonObject } from '../core/json';
import { type Context, type Reply, reply } from '../envs/author';
import { readReply } from '../envs/results';
import { shortError, toolbox } from '../envs/tools';
import { contextOf } from './context';
import { type ExchangeOptions, exchange, isText, type Turn } from './exchange';
import type { AgentModel } from './model';
import { withJob } from './spec';

export interface Functions {
  /** The tools that it can run. A turn that calls any other of the job's tools is handed back. */
  names: readonly string[];
  /** The arguments fit the tool's schema. */
  call(name: string, args: JsonObject): Promise<Pick<Message, 'content' | 'isError'>>;
}

export interface Worked {
  /** The whole conversation, from its system message on. */
  messages: Turn[];
  /** The agent answered, a result ended the loop, it made calls to hand back, or it ran out of turns or of context. */
  stop: 'answer' | 'result' | 'calls' | 'turns' | 'context';
  /** The agent's last text, or the result. Empty at any other stop. */
  answer: string;
  /** Those handed back. */
  toolCalls: ToolCall[];
}

const isResult = ({ role, content, isError }: Message): boolean =>
  role === 'tool' && !isError && !/^(|\[\]|\{\}|null)$/.test(content.trim()) && !/^error\b/i.test(content);

function stepWith(
  functions: Functions,
  { tools, stopsAtResult }: AgentSpec,
): (action: Message) => ReturnType<Episode['step']> {
  const runnable = ({ name, description, parameters }: ToolSchema): [string, object] => [
    name,
    {
      description,
      parameters,
      run: async (args: JsonObject): Promise<Reply> => reply(await functions.call(name, args)),
    },
  ];
  const box = toolbox(Object.fromEntries(tools.map(runnable)) as Parameters<typeof toolbox>[0]);
  const isHandedBack = ({ name }: ToolCall): boolean =>
    tools.some((tool) => tool.name === name) && !functions.names.includes(name);
  return async (action) => {
    const { malformed, toolCalls = [] } = action;
    if (malformed !== undefined) return { reply: [{ role: 'tool', ...shortError(malformed) }], done: false };
    if (isText(action) || toolCalls.some(isHandedBack)) return { reply: [], done: true };
    const replies: Message[] = [];
    for (const call of toolCalls) {
      const { content = '', isError } = readReply(await box.call(call, {} as Context<unknown, unknown>));
      replies.push({ role: 'tool', content, ...(isError && { isError }) });
    }
    return { reply: replies, done: stopsAtResult && replies.some(isResult) };
  };
}

function ending(messages: Turn[], stop: Worked['stop']): Worked {
  const last = messages.findLastIndex(({ role }) => role === 'assistant');
  const answer = stop === 'result' ? messages.slice(last).find(isResult) : stop === 'answer' && messages[last];
  const toolCalls = (stop === 'calls' && messages[last].toolCalls) || [];
  return { messages, stop, answer: answer ? answer.content : '', toolCalls };
}

/** `given` may end with the replies to calls that were handed back. The turns that it holds then count as taken. */
export async function workWith(
  model: AgentModel,
  spec: AgentSpec,
  given: readonly Message[],
  functions: Functions,
  { note, ...options }: ExchangeOptions & { note?(text: string): void },
): Promise<Worked> {
  const { tools, limits } = spec;
  const stray = functions.names.find((name) => !tools.some((tool) => tool.name === name));
  if (stray !== undefined) {
    const known = tools.map(({ name }) => name).join(', ') || 'none';
    throw new InputError(`There is a function "${stray}", but no tool of that name. The tools are: ${known}.`);
  }
  const messages = withJob(spec, given);
  const underWay = messages.slice(messages.findLastIndex(({ role }) => role === 'user') + 1);
  const replies = underWay.slice(underWay.findLastIndex(({ role }) => role === 'assistant') + 1);
  const maxTurns = limits.maxTurns - underWay.filter(({ role }) => role === 'assistant').length;
  const clipped = messages.map((message) =>
    message.role === 'tool'
      ? { ...message, content: model.chat.clip(message.content, limits.maxReplyTokens) }
      : message,
  );
  const context = contextOf(model.chat, clipped, tools, note);
  if (spec.stopsAtResult && replies.some(isResult)) return ending(messages, 'result');
  if (maxTurns < 1) return ending(messages, 'turns');
  const scene = { tools, context, step: stepWith(functions, spec) };
  const { messages: added, stop } = await exchange(model, { ...limits, maxTurns }, scene, options);
  const handsBack = stop === 'answer' && !isText(added[added.length - 1]);
  return ending([...messages, ...added], handsBack ? 'calls' : stop === 'done' ? 'result' : stop);
}
