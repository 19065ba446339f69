/** From a client's request to the agent's turn. */
import { randomBytes, randomInt } from 'node:crypto';
import { contextOf } from '../agent/context';
import { type AgentModel, PromptTooLong, type WrittenTurn } from '../agent/model';
import { type AgentSpec, withJob } from '../agent/spec';
import { argumentsJson } from '../chat/calls';
import type { ChatFormat } from '../core/chat';
import type { Message, ToolSchema } from '../core/environment';
import { ReplyContent } from './content';
import type { CompletionRequest } from './request';

export interface Reply {
  content: string;
  reasoning?: string;
  calls: { id: string; name: string; arguments: string }[];
  /** The whole turn, if it has a call that cannot be read. */
  malformed?: { text: string; reason: string };
  finishReason: 'stop' | 'length' | 'tool_calls';
  usage: WrittenTurn['usage'];
}

/** Hears a reply as it is written. */
export interface Listener {
  /** The request is sound, and waits for a row. */
  begin(): void;
  /** It comes whole, before the content. */
  reasoning(text: string): void;
  content(piece: string): void;
}

interface Written {
  turn: WrittenTurn;
  /** As the client gets it. */
  content: string;
  /** A stop sequence ended it. */
  stopped: boolean;
}

const triesToCall = ({ message }: WrittenTurn): boolean => Boolean(message.toolCalls ?? message.malformed);

/** A turn that called a tool is kept until this many later ones have. */
const KEPT_TURNS = 4096;

export const randomId = (prefix: string): string => prefix + randomBytes(12).toString('hex');

export class Completions {
  /**
   * The tokens of turns, by the id of their first call or, where that cannot be read, by their text. A template may spell
   * the same call otherwise, and in training the model always read its own spelling.
   */
  private readonly sampled = new Map<string, Int32Array>();

  constructor(
    private readonly model: AgentModel,
    private readonly spec: AgentSpec,
    private readonly warn: (message: string) => void,
  ) {}

  async reply(request: CompletionRequest, signal: AbortSignal, listener?: Listener): Promise<Reply> {
    // The job's tools are known even where none are offered, so that a call to one is not taken for text.
    const tools = request.tools?.length ? request.tools : this.spec.tools;
    const offered = request.tools ?? tools;
    const maxCalls = offered.length > 0 ? request.maxCalls : 0;
    const context = this.contextFor(request, tools, offered);
    listener?.begin();
    let written = await this.write(request, context, tools, signal, listener);
    // A model answers best from the prompt of its training, so its tools are hidden only if it does nothing but call.
    if (maxCalls === 0 && offered.length > 0 && written.content === '' && triesToCall(written.turn))
      written = await this.write(request, this.contextFor(request, tools, []), tools, signal, listener);

    const { turn, content, stopped } = written;
    const { toolCalls = [], reasoning, malformed: reason, content: text } = turn.message;
    const calls = toolCalls
      .slice(0, maxCalls)
      .map((call) => ({ id: randomId('call_'), name: call.name, arguments: argumentsJson(call) }));
    if (maxCalls === 0 && triesToCall(turn)) this.warn('A request allowed no calls, so the model’s call was left out.');
    const malformed = maxCalls > 0 && !stopped && reason !== undefined ? { text, reason } : undefined;
    if (malformed) this.warn('The model wrote a call that cannot be read. The reply has it as malformed_call.');
    const key = calls[0]?.id ?? malformed?.text;
    if (key) this.keep(key, turn.tokens);
    const finishReason = turn.stop === 'length' && !stopped ? 'length' : calls.length > 0 ? 'tool_calls' : 'stop';
    return { content, reasoning, calls, malformed, finishReason, usage: turn.usage };
  }

  private async write(
    { stop, temperature, seed = randomInt(2 ** 32), maxTokens }: CompletionRequest,
    context: Int32Array,
    tools: ToolSchema[],
    signal: AbortSignal,
    listener?: Listener,
  ): Promise<Written> {
    const { model } = this;
    let draft: string | undefined;
    const content = new ReplyContent(stop, tools, (piece) => {
      if (draft) listener?.reasoning(model.chat.parseText(draft, tools).reasoning ?? '');
      draft = undefined;
      listener?.content(piece);
    });
    const onDraft = (text: string): void => {
      draft = text;
    };
    const turn = await model.write(context, tools, {
      temperature,
      seed,
      maxTokens,
      signal,
      onText: listener || stop.length > 0 ? (piece): boolean => content.hear(piece) : undefined,
      onDraft: listener && model.chat.thinking === 'on' ? onDraft : undefined,
    });
    return { turn, content: content.end(turn.message, turn.stop === 'length'), stopped: content.stopped };
  }

  private contextFor({ messages, callIds }: CompletionRequest, tools: ToolSchema[], listed: ToolSchema[]): Int32Array {
    const { chat } = this.model;
    const asSampled = new Map(
      messages.map((message, index) => [message, this.sampled.get(callIds[index] ?? message.content)]),
    );
    const format: ChatFormat = {
      ...chat,
      begin: (opening) => chat.begin(opening, listed),
      // What is written is also read back, so a call that the client has changed is rendered afresh.
      write: (action, known) => asSampled.get(action) ?? chat.write(action, known),
    };
    const conversation = withJob(this.spec, messages).map((message) => this.clipped(message));
    const context = contextOf(format, conversation, tools, (note) => this.warn(`In a request, ${note}.`));
    const room = this.spec.limits.maxTokens;
    if (context.length >= room) throw new PromptTooLong(context.length, room);
    return context;
  }

  private clipped(message: Message): Message {
    if (message.role !== 'tool') return message;
    const most = this.spec.limits.maxReplyTokens;
    const content = this.model.chat.clip(message.content, most);
    if (content !== message.content)
      this.warn(`A tool’s reply was cut to ${most} tokens, as in training. Raise rollout.maxReplyTokens to show more.`);
    return { ...message, content };
  }

  private keep(key: string, tokens: Int32Array): void {
    this.sampled.set(key, tokens);
    const [oldest] = this.sampled.keys();
    if (this.sampled.size > KEPT_TURNS) this.sampled.delete(oldest);
  }
}
