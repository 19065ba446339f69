/** A chat with an agent that works with its environment's real tools. See docs/guides/agent.md. */
import type { RunConfig } from '../core/config';
import type { Dataset } from '../core/dataset';
import type { Environment, Episode, Message, Opening, Task, ToolSchema } from '../core/environment';
import type { RunHeader } from '../core/run-store';
import { buildEnvironment } from '../envs';
import { descriptorOf } from '../envs/list';
import { heldOutCarry } from '../rl/method';
import { METHODS } from '../rl/registry';
import { accessFor, type Reach } from '../run/access';
import { stopsAtResult } from '../run/agent-spec';
import { isBundledName } from '../store/bundled';
import { contextAfter, type Exchange, type ExchangeOptions, exchange, type History, isText } from './exchange';
import type { AgentModel } from './model';
import { noticesAfter, noticesOn } from './notices';
import { ChatTasks } from './tasks';

export interface ChatRequest {
  config: RunConfig;
  dataset: Dataset;
  platform: Reach['platform'];
  /** Of the run, if there is one. */
  header?: RunHeader;
  /** The task in whose world to chat: its id, or its place in `train`. */
  task?: string;
}

/** The environment of any number of conversations. It needs no model, so open it first: it refuses bad input sooner. */
export interface ChatWorld {
  environment: Environment;
  tasks: ChatTasks;
  /** False for a bundled model, which has never seen a second message. */
  takesFollowUps: boolean;
}

export interface SendOptions extends ExchangeOptions {
  /** Something that the user should know, such as that the model cannot read her words. */
  onNotice?(text: string): void;
}

export async function openWorld({ config, dataset, platform, header, task }: ChatRequest): Promise<ChatWorld> {
  const { stopOption } = descriptorOf(config.env);
  const env = { ...config.env, ...(stopOption && { [stopOption]: stopsAtResult(config, header?.agent) }) };
  const environment = buildEnvironment({ ...config, env }, dataset, accessFor({ config, platform }));
  return {
    environment,
    tasks: await ChatTasks.of(environment, config, task),
    takesFollowUps: !isBundledName(config.model),
  };
}

/** Send one message at a time, and `reset` it when done. Several conversations can share a model and a world. */
export class Conversation {
  /** With these two, a conversation can be carried over to another worker. Its episode then starts again. */
  history?: History;
  task?: Task;
  private open?: { episode: Episode; opening: Opening };

  constructor(
    private readonly model: AgentModel,
    private readonly world: ChatWorld,
    private readonly untrained = false,
  ) {}

  /** If it fails or is aborted, the model forgets this message, but what the tools have done stays done. */
  async send(text: string, { onNotice, ...options }: SendOptions = {}): Promise<Omit<Exchange, 'history'>> {
    const { model, untrained } = this;
    const limits = model.config.rollout;
    for (const notice of noticesOn(text, model, this.world.tasks.examples)) onNotice?.(notice);
    if (!this.world.takesFollowUps) await this.reset();
    const opening = await this.openingFor(text);
    let context = contextAfter(model, opening, this.history);
    // As in training, it needs room for two turns and the reply between them.
    if (this.history && context.length + 2 * limits.maxTurnTokens + limits.maxReplyTokens > limits.maxTokens) {
      onNotice?.(
        `The conversation has filled the agent's ${limits.maxTokens} tokens, so it has forgotten the earlier messages. Raise rollout.maxTokens for longer ones.`,
      );
      context = contextAfter(model, opening);
    }
    const { tools } = opening;
    const scene = { tools, context, step: (action: Message) => this.step(action, tools) };
    const { history, ...result } = await exchange(model, limits, scene, { ...options, untrained });
    this.history = history;
    for (const notice of noticesAfter(result, limits)) onNotice?.(notice);
    return result;
  }

  /** Ends the episode, and forgets everything. */
  async reset(): Promise<void> {
    this.history = undefined;
    this.task = undefined;
    await this.finish();
  }

  private async finish(): Promise<void> {
    const episode = this.open?.episode;
    this.open = undefined;
    // It is finished so that it lets go of what it holds. A grade for a user's own words means nothing, and may fail.
    await episode?.finish().catch(() => {});
  }

  /** A built-in job takes each message as a task. Any other keeps its episode, and so its state, until that ends. */
  private async openingFor(text: string): Promise<Opening> {
    const { model, world } = this;
    if (descriptorOf(model.config.env).asking) await this.finish();
    if (this.open) return saying(this.open.opening, text);
    const { task, prompt } = world.tasks.pose(text, this.task);
    const carry =
      this.untrained || model.step === undefined ? heldOutCarry(METHODS[model.config.method], {}) : model.carry;
    const episode = await world.environment.open(task, carry);
    this.open = { episode, opening: { messages: [] } };
    const opening = await this.unlessFaulted(episode.start());
    this.open.opening = opening;
    this.task = task;
    return prompt === undefined ? opening : saying(opening, prompt);
  }

  /** Where there are tools, a turn of text is for the user to answer. Otherwise text is how the agent acts. */
  private async step(action: Message, tools: readonly ToolSchema[] = []): ReturnType<Episode['step']> {
    if (tools.length > 0 && isText(action)) return { reply: [], done: true };
    const result = await this.unlessFaulted((this.open as { episode: Episode }).episode.step(action));
    if (result.done) await this.finish();
    return result;
  }

  private unlessFaulted<Result>(work: Promise<Result>): Promise<Result> {
    return work.catch(async (fault) => {
      await this.finish();
      throw fault;
    });
  }
}

function saying({ messages, tools }: Opening, content: string): Opening {
  return { messages: [...messages.filter(({ role }) => role === 'system'), { role: 'user', content }], tools };
}
