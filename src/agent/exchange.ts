/** One message from a user and the agent's work on it, played by the agent loop of training. */
import type { AgentSpec } from '../core/agent-spec';
import { ASKED, type Episode, type Message, type Opening, type ToolSchema } from '../core/environment';
import type { Trajectory } from '../core/trajectory';
import { type Actor, attempt, joined } from '../rollout/episode';
import { type AgentModel, PromptTooLong, type TurnOptions } from './model';

export interface Turn extends Message {
  /** On the assistant's: as the model wrote it, calls included. */
  text?: string;
  /** On the assistant's: it ran out of tokens before it had finished. */
  truncated?: boolean;
}

export interface ExchangeOptions extends Omit<TurnOptions, 'note'> {
  /** Each turn of the assistant's, and each reply to it. A reply comes whole, though the model may read only its start. */
  onMessage?(message: Turn): void;
}

/** What the model has read and written, which ends with its last turn, and the replies that it has yet to read. */
export interface History {
  tokens: Int32Array;
  lastTurn: Int32Array;
  unread: Message[];
}

export interface Exchange {
  messages: Turn[];
  /** The agent answered, a reply ended the job, it used up its turns, or it filled the context. */
  stop: 'answer' | 'done' | 'turns' | 'context';
  history: History;
}

export interface Scene {
  tools?: ToolSchema[];
  /** What the model reads, up to where it starts to write. */
  context: Int32Array;
  step: Episode['step'];
}

/** The model reads an opening whole, and of a later one only what its user says. */
export function contextAfter({ chat }: AgentModel, { messages, tools }: Opening, history?: History): Int32Array {
  if (!history) return chat.begin(messages, tools);
  const said = messages.filter(({ role }) => role === 'user');
  return joined(history.tokens, chat.extend(history.lastTurn, [...history.unread, ...said]));
}

export const isText = ({ toolCalls, malformed }: Message): boolean => !toolCalls?.length && malformed === undefined;

export async function exchange(
  model: AgentModel,
  limits: AgentSpec['limits'],
  { tools, context, step }: Scene,
  { onMessage, ...options }: ExchangeOptions,
): Promise<Exchange> {
  if (context.length >= limits.maxTokens) throw new PromptTooLong(context.length, limits.maxTokens);
  const messages: Turn[] = [];
  const tell = (message: Turn): void => {
    messages.push(message);
    onMessage?.(message);
  };
  const episode: Episode = {
    start: async () => ({ messages: [], tools }),
    async step(action) {
      const result = await step(action);
      options.signal?.throwIfAborted();
      // An environment without tools replies in the user's role.
      for (const reply of result.reply) tell({ ...reply, role: 'tool' });
      return result;
    },
    finish: async () => ({ reward: 0, success: false, checks: [] }),
  };
  const act: Actor = async (tokens, maxTokens) => {
    const turn = await model.write(tokens, tools ?? [], { ...options, maxTokens });
    tell({ ...turn.message, text: turn.text, ...(turn.stop === 'length' && { truncated: true }) });
    return { ...turn, action: turn.message };
  };
  const world = {
    environment: { tasks: async () => [], open: async () => episode },
    chat: { ...model.chat, begin: () => context },
    limits: { ...model.config.rollout, ...limits, maxTurnTokens: options.maxTokens ?? limits.maxTurnTokens },
    isFatal: () => true,
  };
  const played = (await attempt({ id: ASKED, data: null }, world, act)) as Trajectory;
  const unread = played.messages.slice(played.messages.findLastIndex(({ role }) => role === 'assistant') + 1);
  const lastTurn = played.tokens.subarray(played.turns[played.turns.length - 1].start);
  const stop = played.stop === 'done' && unread.length === 0 ? 'answer' : played.stop;
  return { messages, stop, history: { tokens: played.tokens, lastTurn, unread } };
}
