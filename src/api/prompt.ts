/** From a client's messages and tools to the tokens that training would have shown the model. */
import { isDeepStrictEqual } from 'node:util';
import { contextOf } from '../agent/context';
import { type AgentSpec, withJob } from '../agent/spec';
import type { ChatFormat } from '../core/chat';
import type { Message, ToolSchema } from '../core/environment';
import { ApiError } from './errors';
import type { CompletionRequest } from './request';

/** A turn that called a tool is kept until this many later ones have. */
const KEPT_TURNS = 4096;
/** Few texts have more characters to a token. */
const LONG_TOKEN = 16;

/** Frameworks add these two keys to every schema that they generate. */
function withoutBoilerplate({ parameters, ...tool }: ToolSchema): ToolSchema {
  const { $schema: _, additionalProperties, ...rest } = parameters;
  return { ...tool, parameters: additionalProperties ? { ...rest, additionalProperties } : rest };
}

export class Prompts {
  /**
   * The tokens of turns, by the id of their first call or, where that cannot be read, by their text. A template may spell
   * the same call otherwise, and in training the model always read its own spelling.
   */
  private readonly sampled = new Map<string, Int32Array>();

  constructor(
    private readonly chat: ChatFormat,
    private readonly spec: AgentSpec,
    private readonly warn: (message: string) => void,
  ) {}

  /** The job's tools are known even where a client offers none, so that a call to one is not taken for text. */
  toolsFor({ tools: given }: CompletionRequest): ToolSchema[] {
    const { tools } = this.spec;
    const asTrained = (tool: ToolSchema): ToolSchema =>
      tools.find((own) => isDeepStrictEqual(withoutBoilerplate(own), withoutBoilerplate(tool))) ?? tool;
    return given?.length ? given.map(asTrained) : tools;
  }

  /** The model is shown only the `listed` of the `tools`. */
  tokensFor({ messages, callIds }: CompletionRequest, tools: ToolSchema[], listed: ToolSchema[]): Int32Array {
    const { chat, spec } = this;
    const room = spec.limits.maxTokens;
    const tooLong = (count: string | number): ApiError =>
      new ApiError(
        400,
        `These messages take ${count} tokens, and the agent has room for ${room} with its reply. Shorten them, or start the server with a higher rollout.maxTokens.`,
        { param: 'messages', code: 'context_length_exceeded' },
      );
    const conversation = withJob(spec, messages).map((message) => this.clipped(message));
    // Encoding a megabyte would hold up every other request for seconds, and clipping reads only its beginning.
    const text = conversation.map(({ content }) => content).join('');
    if (text.length > LONG_TOKEN * room && chat.clip(text, 2 * room) !== text) throw tooLong(`over ${2 * room}`);

    const asSampled = new Map(messages.map((turn, index) => [turn, this.sampled.get(callIds[index] ?? turn.content)]));
    const format: ChatFormat = {
      ...chat,
      begin: (opening) => chat.begin(opening, listed),
      // What is written is also read back, so a call that the client has changed is rendered afresh.
      write: (action, known) => asSampled.get(action) ?? chat.write(action, known),
    };
    const tokens = contextOf(format, conversation, tools, (note) => this.warn(`In a request, ${note}.`));
    if (tokens.length >= room) throw tooLong(tokens.length);
    return tokens;
  }

  keep(key: string, tokens: Int32Array): void {
    this.sampled.set(key, tokens);
    const [oldest] = this.sampled.keys();
    if (this.sampled.size > KEPT_TURNS) this.sampled.delete(oldest);
  }

  private clipped(message: Message): Message {
    if (message.role !== 'tool') return message;
    const most = this.spec.limits.maxReplyTokens;
    const content = this.chat.clip(message.content, most);
    if (content !== message.content)
      this.warn(`A tool’s reply was cut to ${most} tokens, as in training. Raise rollout.maxReplyTokens to show more.`);
    return { ...message, content };
  }
}
