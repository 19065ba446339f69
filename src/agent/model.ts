/** A model at one checkpoint, loaded for inference only. It writes turns for any number of callers at once. */
import type { ChatFormat } from '../core/chat';
import type { RunConfig } from '../core/config';
import type { Message, ToolSchema } from '../core/environment';
import { InputError } from '../core/errors';
import type { Json } from '../core/json';
import type { Completion } from '../core/policy';
import type { RunStore } from '../core/run-store';
import { derive } from '../core/seed';
import { loadSamplers, type Samplers } from '../model/inference';
import { heldOutCarry } from '../rl/method';
import { METHODS } from '../rl/registry';
import { chatFormatOf } from '../run/chat-format';
import { chosenCheckpoint, type StepChoice } from '../run/chosen-step';
import { deviceOf, type Job, loadingProgress, policySettings, startBackend } from '../run/session';
import { checkSameModel } from '../settings/resume';
import type { Backend } from '../tensor/backend';
import { Batcher } from './batcher';
import { contextOf } from './context';
import { ContentStream } from './streaming';

export interface ModelRequest {
  /** Without one, it is the model as it was shipped. */
  run?: { store: Pick<RunStore, 'header' | 'steps' | 'outline' | 'checkpoint'>; step: StepChoice };
  /** How many turns it writes at once. More wait for a row. */
  rows?: number;
  /** Lets a request ask for the untrained model too. */
  withUntrained?: boolean;
}

export interface TurnOptions {
  /** 0, which is greedy, if unset. */
  temperature?: number;
  seed?: number;
  /** `rollout.maxTurnTokens` if unset. It is never more than the context has room for. */
  maxTokens?: number;
  /** Asks the model as it was shipped. */
  untrained?: boolean;
  /** Fails the request with its reason, and frees its row. */
  signal?: AbortSignal;
  /** Each new piece of the message's content, which has no calls or reasoning in it. It may end the turn there. */
  onText?(piece: string, endTurn: () => void): void;
  /** The whole turn so far, as the model writes it. */
  onDraft?(text: string): void;
  /** Told of what the model's format cannot hold of the messages. */
  note?(text: string): void;
}

export interface WrittenTurn extends Completion {
  /** A call that cannot be read leaves its text in `content`, with `malformed` set. */
  message: Message;
  /** As the model wrote it, calls included. */
  text: string;
  /** The completion's count includes its stop token. */
  usage: { promptTokens: number; completionTokens: number };
}

export class PromptTooLong extends InputError {
  constructor(
    readonly tokens: number,
    readonly room: number,
  ) {
    super(
      `These messages take ${tokens} tokens, and the agent has room for ${room}. Shorten them, or load it with a higher rollout.maxTokens.`,
    );
  }
}

export class AgentModel {
  private readonly batcher: Batcher;

  private constructor(
    readonly config: RunConfig,
    readonly chat: ChatFormat,
    private readonly samplers: Samplers,
    private readonly backend: Backend,
    rows: number,
    /** Of the checkpoint. */
    readonly step?: number,
    /** What the checkpoint's episodes start with, such as its skills. */
    readonly carry?: Json,
  ) {
    this.batcher = new Batcher(rows);
  }

  /** It starts `config.backend`. A run may come from a machine with another, so set that to `auto` unless it was chosen. */
  static async load(
    { config, platform, signal, emit }: Omit<Job, 'dataset'>,
    { run, rows = 1, withUntrained }: ModelRequest = {},
  ): Promise<AgentModel> {
    const checkpoint = run && (await chosenCheckpoint(run.store, run.step));
    const header = await run?.store.header();
    const source = await platform.openModel(config.model, config.revision);
    // Whoever names another model asks to try the checkpoint on that one.
    await checkSameModel(header?.config.model === config.model ? header : undefined, source);
    const chat = await chatFormatOf(config, { openModel: async () => source });
    const backend = await startBackend(config, platform, header?.kernelChoice);
    try {
      const samplers = await loadSamplers(source, policySettings(config), backend, {
        weights: checkpoint?.learner.weights,
        untrained: withUntrained,
        episodes: rows,
        onProgress: loadingProgress(emit),
        signal,
      });
      const carry = header && checkpoint && heldOutCarry(METHODS[header.config.method], checkpoint.loop);
      return new AgentModel(config, chat, samplers, backend, rows, checkpoint?.step, carry);
    } catch (error) {
      await backend.dispose();
      throw error;
    }
  }

  get device(): string {
    return deviceOf(this.backend, this.config);
  }

  /** The next turn of a conversation. It adds nothing to the messages; `withJob` does that. */
  async complete(messages: readonly Message[], tools: ToolSchema[], options: TurnOptions = {}): Promise<WrittenTurn> {
    return this.write(contextOf(this.chat, messages, tools, options.note), tools, options);
  }

  /** The same for a context that is tokens already. */
  async write(context: Int32Array, tools: ToolSchema[], options: TurnOptions = {}): Promise<WrittenTurn> {
    const { config, chat } = this;
    const { temperature = 0, seed = 0, maxTokens = config.rollout.maxTurnTokens, signal, onText, onDraft } = options;
    const sampler = options.untrained ? this.samplers.untrained : this.samplers.sampler;
    if (!sampler) throw new Error('The model was loaded without withUntrained.');
    const room = config.rollout.maxTokens - context.length;
    if (room < 1) throw new PromptTooLong(context.length, config.rollout.maxTokens);
    // The sampler would refuse it too, but along with its whole batch.
    if (!(maxTokens >= 1)) throw new RangeError('A request must allow at least one token');
    const { stopTokens } = chat;
    const textOf = (tokens: Int32Array): string =>
      chat.decode(stopTokens.includes(tokens[tokens.length - 1]) ? tokens.subarray(0, -1) : tokens);
    let enough = false;
    const endTurn = (): void => {
      enough = true;
    };
    const stream =
      onText &&
      new ContentStream(chat, tools, (piece) => {
        if (!enough) onText(piece, endTurn);
      });
    const onTokens = (drawn: readonly number[]): boolean => {
      const tokens = Int32Array.from(drawn);
      onDraft?.(textOf(tokens));
      stream?.hear(tokens);
      return enough;
    };
    const key = derive(config.seed, 'reply', seed);
    const request = { tokens: context, maxTokens: Math.min(maxTokens, room), temperature, key, stopTokens };
    const completion = await this.batcher.sample(sampler, request, { signal, onTokens });
    const message = chat.parse(completion.tokens, tools);
    stream?.end(message);
    const usage = { promptTokens: context.length, completionTokens: completion.tokens.length };
    return { ...completion, message, text: textOf(completion.tokens), usage };
  }

  /** Fails the requests that are under way, and frees the model and its backend. */
  async close(): Promise<void> {
    await this.batcher.close(new Error('The agent was closed. Load it again.'));
    this.samplers.dispose();
    await this.backend.dispose();
  }
}
