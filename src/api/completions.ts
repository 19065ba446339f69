/** From a client's request to the agent's turn. */
import { randomBytes, randomInt } from 'node:crypto';
import type { AgentModel, WrittenTurn } from '../agent/model';
import type { AgentSpec } from '../agent/spec';
import { argumentsJson } from '../chat/calls';
import type { Message, ToolSchema } from '../core/environment';
import { ReplyContent } from './content';
import { Prompts } from './prompt';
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

/** A request on its way to the model. */
interface Asking extends CompletionRequest {
  tools: ToolSchema[];
  signal: AbortSignal;
  listener?: Listener;
}

interface Written {
  turn: WrittenTurn;
  /** As the client gets it. */
  content: string;
  /** A stop sequence ended it. */
  stopped: boolean;
}

const triesToCall = ({ toolCalls, malformed }: Message): boolean => Boolean(toolCalls ?? malformed);

export const randomId = (prefix: string): string => prefix + randomBytes(12).toString('hex');

export class Completions {
  private readonly prompts: Prompts;

  constructor(
    private readonly model: AgentModel,
    spec: AgentSpec,
    private readonly warn: (message: string) => void,
  ) {
    this.prompts = new Prompts(model.chat, spec, warn);
  }

  async reply(request: CompletionRequest, signal: AbortSignal, listener?: Listener): Promise<Reply> {
    const { prompts, warn } = this;
    const tools = prompts.toolsFor(request);
    const offered = request.tools?.length === 0 ? [] : tools;
    const maxCalls = offered.length > 0 ? request.maxCalls : 0;
    const asking = { ...request, tools, maxCalls, signal, listener };
    const context = prompts.tokensFor(request, tools, offered);
    listener?.begin();
    let written = await this.write(asking, context);
    // A model answers best from the prompt of its training, so its tools are hidden only if it does nothing but call.
    if (maxCalls === 0 && offered.length > 0 && written.content === '' && triesToCall(written.turn.message))
      written = await this.write(asking, prompts.tokensFor(request, tools, []));

    const { turn, content, stopped } = written;
    const { toolCalls = [], reasoning, malformed: reason, content: text } = turn.message;
    const calls = toolCalls
      .slice(0, maxCalls)
      .map((call) => ({ id: randomId('call_'), name: call.name, arguments: argumentsJson(call) }));
    if (maxCalls === 0 && triesToCall(turn.message)) warn('A request allowed no calls, so the model’s was left out.');
    const malformed = maxCalls > 0 && !stopped && reason !== undefined ? { text, reason } : undefined;
    if (malformed) warn('The model wrote a call that cannot be read. The reply has it as malformed_call.');
    const key = calls[0]?.id ?? malformed?.text;
    if (key) prompts.keep(key, turn.tokens);
    const finishReason = turn.stop === 'length' && !stopped ? 'length' : calls.length > 0 ? 'tool_calls' : 'stop';
    return { content, reasoning, calls, malformed, finishReason, usage: turn.usage };
  }

  private async write(asking: Asking, context: Int32Array): Promise<Written> {
    const { tools, maxCalls, stop, temperature, seed = randomInt(2 ** 32), maxTokens, signal, listener } = asking;
    const { chat } = this.model;
    let draft = '';
    let mayReason = chat.thinking === 'on';
    const content = new ReplyContent(stop, tools, (piece) => {
      if (mayReason) listener?.reasoning(chat.parseText(draft, tools).reasoning ?? '');
      mayReason = false;
      listener?.content(piece);
    });
    const onDraft = (text: string): void => {
      draft = text;
    };
    // Where no call is allowed, the content ends where one begins. What follows would speak of a call that nobody made.
    const onText = (piece: string, endTurn: () => void): void => {
      if ((maxCalls > 0 || !triesToCall(chat.parseText(draft, tools))) && content.hear(piece)) endTurn();
    };
    const following = (listener || stop.length > 0) && { onDraft, onText };
    const turn = await this.model.write(context, tools, { temperature, seed, maxTokens, signal, ...following });
    let { message } = turn;
    for (let end = turn.tokens.length - 1; maxCalls === 0 && message.toolCalls; end--)
      message = chat.parse(turn.tokens.subarray(0, end), tools);
    const cut = turn.stop === 'length' || message !== turn.message;
    return { turn, content: content.end(message, cut), stopped: content.stopped };
  }
}
