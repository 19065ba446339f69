/** A chat with an agent that works with its environment's real tools. See docs/guides/agent.md. */
import type { RunConfig } from '../core/config';
import type { Dataset } from '../core/dataset';
import type { Environment, Episode, Opening, Outcome, Task } from '../core/environment';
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
import { forgotten, noticesAfter, noticesOn } from './notices';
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

export interface Answer extends Omit<Exchange, 'history'> {
  /** What the agent did to its world, a line for each change, if the episode has ended and its environment tells. */
  changes?: string[];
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
  async send(text: string, { onNotice, ...options }: SendOptions = {}): Promise<Answer> {
    const { model, untrained } = this;
    const limits = model.config.rollout;
    for (const notice of noticesOn(text, model, this.world.tasks.examples)) onNotice?.(notice);
    if (!this.world.takesFollowUps) await this.reset();
    const opening = await this.openingFor(text);
    let context = contextAfter(model, opening, this.history);
    // As in training, it needs room for two turns and the reply between them.
    if (this.history && context.length + 2 * limits.maxTurnTokens + limits.maxReplyTokens > limits.maxTokens) {
      context = contextAfter(model, opening);
      if (context.length < limits.maxTokens) onNotice?.(forgotten(limits));
    }
    const { tools } = opening;
    let ended = false;
    const step: Episode['step'] = async (action) => {
      // Where there are tools, a turn of text is for the user to answer. Otherwise text is how the agent acts.
      if (tools?.length && isText(action)) return { reply: [], done: true };
      const result = await this.unlessFaulted((this.open as { episode: Episode }).episode.step(action));
      ended = result.done;
      return result;
    };
    let outcome: Outcome | undefined;
    const playing = exchange(model, limits, { tools, context, step }, { ...options, untrained });
    const { history, ...result } = await playing.finally(async () => {
      // A built-in job takes each message as a task. Any other keeps its episode, and so its state, until that ends.
      if (ended || descriptorOf(model.config.env).asking) outcome = await this.finish();
    });
    this.history = history;
    for (const notice of noticesAfter(result, limits)) onNotice?.(notice);
    return { ...result, changes: outcome?.changes };
  }

  /** Ends the episode, and forgets everything. */
  async reset(): Promise<void> {
    this.history = undefined;
    await this.finish();
  }

  private async finish(): Promise<Outcome | undefined> {
    const episode = this.open?.episode;
    this.open = undefined;
    // It is finished so that it lets go of what it holds. A grade for a user's own words means nothing, and may fail.
    return episode?.finish().catch(() => undefined);
  }

  private async openingFor(text: string): Promise<Opening> {
    const { model, world } = this;
    if (this.open && this.history) return saying(this.open.opening, text);
    await this.finish(); // its first message failed
    const { task, prompt } = world.tasks.pose(text, this.history && this.task);
    const carry =
      this.untrained || model.step === undefined ? heldOutCarry(METHODS[model.config.method], {}) : model.carry;
    const episode = await world.environment.open(task, carry);
    this.open = { episode, opening: { messages: [] } };
    const opening = await this.unlessFaulted(episode.start());
    this.open.opening = opening;
    this.task = task;
    return prompt === undefined ? opening : saying(opening, prompt);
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
