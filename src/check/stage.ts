/** One episode at a time, outside training: played by a person, by a checkpoint, or by one and then the other. */
import type { ChatFormat } from '../core/chat';
import type { RunConfig } from '../core/config';
import type { Dataset } from '../core/dataset';
import { type Environment, type Message, SPLITS, type Split, type Task, type ToolSchema } from '../core/environment';
import { InputError } from '../core/errors';
import type { Transcript } from '../core/events';
import { objectIn } from '../core/json';
import type { Checkpoint, RunStore } from '../core/run-store';
import { derive } from '../core/seed';
import { isFault } from '../core/trajectory';
import { buildEnvironment, buildForStrangers } from '../envs';
import { descriptorOf } from '../envs/list';
import { loadPolicy, type Policy } from '../model/policy';
import { heldOutCarry } from '../rl/method';
import { METHODS } from '../rl/registry';
import { openingOf } from '../rollout/dry-run';
import type { Actor } from '../rollout/episode';
import { playScript } from '../rollout/scripted';
import { chatFormatOf } from '../run/chat-format';
import type { Platform } from '../run/platform';
import { policySettings, startBackend } from '../run/session';
import type { Backend } from '../tensor/backend';
import { transcripts } from '../train/metrics';

export interface Agent {
  /** A checkpoint of the run. Without one, it is the model as it was shipped. */
  step?: number;
  temperature: number;
  /** Each number gives another sample. */
  draw: number;
}

export interface PlayRequest {
  task: string;
  /** Whole turns, as the model would write them. */
  turns: string[];
  /** Who goes on after them. With no agent, the episode waits for the next turn. */
  agent?: Agent;
}

export interface PlayResult {
  /** Graded as it stands. */
  transcript: Transcript;
  over: boolean;
  /** A reply was cut for the agent, or would be if it took over. */
  cut: boolean;
}

export interface TaskLabel {
  id: string;
  text: string;
}

/** A task apart from any model's format. */
export interface Description {
  briefing: string[];
  tools: ToolSchema[];
  solution: Message[];
}

/** The same, with turns as the model writes them. */
export interface Guide {
  briefing: string[];
  /** Each with a call to fill in. */
  tools: { name: string; description: string; call: string }[];
  solution: string[];
}

/** A person has no budget to speak of. */
const ROOMY = { maxTurns: 200, maxReplyTokens: 8192, maxTokens: 2 ** 20 };
const LISTED_TASKS = 200;

function blankCall({ name, parameters: { properties } }: ToolSchema): Message {
  const blanks = Object.keys(objectIn(properties)).map((key) => [key, '']);
  return { role: 'assistant', content: '', toolCalls: [{ name, arguments: Object.fromEntries(blanks) }] };
}

function turnText(chat: ChatFormat, action: Message, tools?: ToolSchema[]): string {
  return chat.decode(chat.write(action, tools).subarray(0, -1));
}

/** Every episode is played again from its start, so there is no state to lose. Make one call at a time. */
export class Stage {
  private readonly environment: Environment;
  private chat?: ChatFormat;
  private backend?: Backend;
  private policy?: Policy;

  constructor(
    private readonly config: RunConfig,
    private readonly dataset: Dataset,
    private readonly platform: Platform,
    private readonly store?: Pick<RunStore, 'checkpoint'>,
  ) {
    this.environment = buildEnvironment(config, dataset, platform.serverAccess);
  }

  /** Needs no file of the model's. */
  async tasks(split: Split): Promise<TaskLabel[]> {
    const labels: TaskLabel[] = [];
    for (const task of (await this.environment.tasks(split)).slice(0, LISTED_TASKS)) {
      // A server may take seconds to set each task up.
      const messages =
        descriptorOf(this.config.env).origin === 'server' ? [] : (await openingOf(this.environment, task)).messages;
      labels.push({ id: task.id, text: messages.find(({ role }) => role === 'user')?.content ?? task.id });
    }
    return labels;
  }

  /** Needs no file of the model's. */
  async describe(id: string): Promise<Description> {
    const [task, { config }] = [await this.task(id), this];
    const explained = buildForStrangers(config, this.dataset, this.platform.serverAccess);
    const { messages, tools = [] } = await openingOf(explained, task);
    return {
      briefing: messages.filter(({ role }) => role === 'system').map(({ content }) => content),
      tools: [...tools],
      solution: [...((await this.environment.solve?.(task)) ?? [])],
    };
  }

  async guide(id: string): Promise<Guide> {
    const [{ briefing, tools, solution }, chat] = [await this.describe(id), await this.chatFormat()];
    const asText = (action: Message): string => turnText(chat, action, tools);
    return {
      briefing,
      tools: tools.map((tool) => ({ name: tool.name, description: tool.description, call: asText(blankCall(tool)) })),
      solution: solution.map(asText),
    };
  }

  /** The turn that the model would write to take `action` in this task. */
  async write(id: string, action: Message): Promise<string> {
    return turnText(await this.chatFormat(), action, await this.tools(id));
  }

  /** The action in a turn of this task. */
  async read(id: string, turn: string): Promise<Message> {
    return (await this.chatFormat()).parseText(turn, await this.tools(id));
  }

  async play({ task: id, turns, agent }: PlayRequest): Promise<PlayResult> {
    const [task, chat, { rollout }] = [await this.task(id), await this.chatFormat(), this.config];
    let over = true;
    const wait: Actor = async () => {
      over = false;
      return undefined;
    };
    let cut = false;
    const clip: ChatFormat['clip'] = (text, most) => {
      cut ||= chat.clip(text, Math.min(most, rollout.maxReplyTokens)) !== text;
      return chat.clip(text, most);
    };
    const limits = { ...rollout, ...(agent ? { maxTurns: Math.max(rollout.maxTurns, turns.length + 1) } : ROOMY) };
    const checkpoint = agent?.step === undefined ? undefined : await this.store?.checkpoint(agent.step);
    const then = agent ? await this.actor(agent, checkpoint, task, chat) : wait;
    const carry = checkpoint && heldOutCarry(METHODS[this.config.method], checkpoint.loop);
    const result = await playScript(
      task,
      { environment: this.environment, chat: { ...chat, clip }, limits },
      turns,
      then,
      carry,
    );
    this.policy?.sampler.release();
    if (isFault(result)) throw new Error(`The episode could not be played: ${result.fault}`);
    if (result.stop === 'context' && result.turns.length <= turns.length) {
      throw new InputError(
        `These turns leave the agent no room: it reads at most ${limits.maxTokens} tokens (rollout.maxTokens). Fork at an earlier turn, or go on yourself.`,
      );
    }
    return { transcript: transcripts([result])[0], over, cut };
  }

  async close(): Promise<void> {
    this.policy?.dispose();
    await this.backend?.dispose();
  }

  private async actor(
    { temperature, draw }: Agent,
    checkpoint: Checkpoint | undefined,
    task: Task,
    { stopTokens }: ChatFormat,
  ): Promise<Actor> {
    const { config, platform } = this;
    const { signal } = new AbortController();
    if (!this.policy) {
      const source = await platform.openModel(config.model, config.revision);
      // The run may come from a machine with another backend.
      this.backend ??= await startBackend({ ...config, backend: 'auto' }, platform);
      this.policy = await loadPolicy(source, policySettings(config), this.backend, { episodes: 1, signal });
    }
    const { learner, sampler } = this.policy;
    if (checkpoint) learner.restore(checkpoint.learner);
    const key = derive(config.seed, 'stage', task.id, draw);
    return async (tokens, maxTokens) =>
      (await sampler.sample([{ tokens, maxTokens, temperature, key, stopTokens }], signal))[0];
  }

  private async chatFormat(): Promise<ChatFormat> {
    this.chat ??= await chatFormatOf(this.config, this.platform);
    return this.chat;
  }

  private async tools(id: string): Promise<ToolSchema[] | undefined> {
    return (await openingOf(this.environment, await this.task(id))).tools;
  }

  private async task(id: string): Promise<Task> {
    for (const split of SPLITS) {
      const found = (await this.environment.tasks(split)).find((task) => task.id === id);
      if (found) return found;
    }
    throw new InputError(`This job has no task "${id}". Choose another.`);
  }
}
