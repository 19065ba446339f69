/** One episode at a time, outside training: played by a person, by a checkpoint, or by one and then the other. */
import type { ChatFormat } from '../core/chat';
import type { RunConfig } from '../core/config';
import type { Dataset } from '../core/dataset';
import {
  type Environment,
  type Message,
  type Outcome,
  SPLITS,
  type Split,
  type Task,
  type ToolSchema,
} from '../core/environment';
import { InputError } from '../core/errors';
import { type Transcript, turnTexts } from '../core/events';
import { checkBeforeUsing } from '../core/finite';
import { objectIn } from '../core/json';
import type { ServerAccess } from '../core/outside';
import type { Checkpoint } from '../core/run-store';
import { derive } from '../core/seed';
import { isFault, type Rollout, type Trajectory } from '../core/trajectory';
import { buildEnvironment, buildForStrangers } from '../envs';
import { descriptorOf } from '../envs/list';
import { loadPolicy, type Policy } from '../model/policy';
import { METHODS } from '../rl/registry';
import { asConfigured } from '../rl/rewards';
import { openingOf } from '../rollout/dry-run';
import { type Actor, attempt } from '../rollout/episode';
import { typing } from '../rollout/scripted';
import { findSynthetic } from '../rollout/synthetic';
import { accessFor } from '../run/access';
import { chatFormatOf } from '../run/chat-format';
import type { Platform } from '../run/platform';
import { policySettings, startBackend } from '../run/session';
import type { Backend } from '../tensor/backend';
import { transcripts } from '../train/metrics';
import { syntheticKey } from '../train/training-tasks';
import {
  carryAt,
  type EpisodePlace,
  hasSamePast,
  type Recorded,
  type RecordStore,
  readRecorded,
  replaying,
  unchangedTurns,
} from './fork';
import { Printed } from './printed';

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
  /** The episode of the run that this one is a fork of. */
  forkOf?: EpisodePlace;
  /** Otherwise, the checkpoint whose skills it begins with, if the method keeps any. Left out, it is the agent's. */
  step?: number;
}

export interface PlayResult {
  /** Graded as it stands. */
  transcript: Transcript;
  over: boolean;
  /** A reply was cut for the agent, or would be if it took over. */
  cut: boolean;
  /** The turns of a fork that were left as they were did not go as the run recorded them. */
  diverged: boolean;
  /** What the environment's code wrote with `console.log`, if anything. */
  printed?: string;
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

function finished(result: Rollout, printed?: string): Trajectory {
  if (!isFault(result)) return result;
  throw new Error(`The episode could not be played: ${result.fault}${printed ? `\nIts console:\n${printed}` : ''}`);
}

/** Every episode is played again from its start, so there is no state to lose. Make one call at a time. */
export class Stage {
  private readonly environment: Environment;
  private readonly access?: ServerAccess;
  private printed = new Printed();
  private readonly synthetic = new Map<string, Task>();
  private chat?: ChatFormat;
  private backend?: Backend;
  private policy?: Policy;

  constructor(
    private readonly config: RunConfig,
    private readonly dataset: Dataset,
    private readonly platform: Platform,
    private readonly store?: RecordStore,
  ) {
    this.access = accessFor({ config, platform }, (line) => this.printed.add(line));
    this.environment = buildEnvironment(config, dataset, this.access);
  }

  /** Needs no file of the model's. */
  async tasks(split: Split): Promise<TaskLabel[]> {
    const { env, endpoint } = this.config;
    const isCostly = descriptorOf(env).origin !== undefined && (env.url ?? endpoint.url) !== undefined;
    const labels: TaskLabel[] = [];
    for (const task of (await this.environment.tasks(split)).slice(0, LISTED_TASKS)) {
      // A server may take seconds to set each task up, and an endpoint may be paid for each opening.
      const messages = isCostly ? [] : (await openingOf(this.environment, task)).messages;
      labels.push({ id: task.id, text: messages.find(({ role }) => role === 'user')?.content ?? task.id });
    }
    return labels;
  }

  /** Needs no file of the model's. */
  async describe(id: string): Promise<Description> {
    const [task, { config }] = [await this.task(id), this];
    const explained = buildForStrangers(config, this.dataset, this.access);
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

  async play({ task: id, turns, agent, forkOf, step = agent?.step }: PlayRequest): Promise<PlayResult> {
    const [task, chat, { rollout, reward }] = [await this.task(id), await this.chatFormat(), this.config];
    const { transcript: past, carry } = await this.beginning(id, forkOf, step);
    const unchanged = past ? unchangedTurns(past, turns) : 0;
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
    const wider = agent ? { maxTurns: Math.max(rollout.maxTurns, turns.length + 1) } : ROOMY;
    // The run's limits cut the recorded replies, so a person's own begin only after those.
    const limits = { ...rollout, ...((agent || unchanged === 0) && wider) };
    const saved = agent?.step === undefined ? undefined : await this.store?.checkpoint(agent.step);
    const checkpoint = saved && checkBeforeUsing(saved);
    const rest = typing(turns.slice(unchanged), chat, agent ? await this.actor(agent, checkpoint, task, chat) : wait);
    const onward: Actor = (...turn) => {
      Object.assign(limits, wider);
      return rest(...turn);
    };
    // Training reported the reward that its settings make. There is no judge here to do its part.
    const asTrained = forkOf?.split === 'train' && !reward.judge;
    const payTurns = asTrained && reward.mode === 'turns';
    const world = { environment: this.environment, chat: { ...chat, clip }, limits, payTurns };
    this.printed = new Printed();
    const played = await attempt(task, world, past ? replaying(past, unchanged, chat, onward) : onward, carry);
    this.policy?.sampler.release();
    const printed = this.printed.text || undefined;
    const graded = finished(played, printed);
    const result = asTrained && over ? asConfigured(graded, reward) : graded;
    if (agent && result.stop === 'context' && result.turns.length <= turns.length) {
      throw new InputError(
        `These turns leave the agent no room: it reads at most ${limits.maxTokens} tokens (rollout.maxTokens). Fork at an earlier turn, or go on yourself.`,
      );
    }
    const diverged = past !== undefined && !hasSamePast(past, unchanged, result.messages);
    return { transcript: transcripts([result])[0], over, cut, diverged, printed };
  }

  async close(): Promise<void> {
    this.policy?.dispose();
    await this.backend?.dispose();
  }

  private async beginning(task: string, forkOf?: EpisodePlace, step?: number): Promise<Partial<Recorded>> {
    const [method, { store }] = [METHODS[this.config.method], this];
    if (store && forkOf) return readRecorded(task, forkOf, { method, store }, (earlier) => this.outcomeOf(earlier));
    return store && step !== undefined ? { carry: await carryAt(step, method, store) } : {};
  }

  private async outcomeOf({ transcript, carry }: Recorded): Promise<Outcome> {
    const [task, chat] = [await this.task(transcript.task), await this.chatFormat()];
    const act = replaying(transcript, turnTexts(transcript).length, chat, async () => undefined);
    const world = { environment: this.environment, chat, limits: this.config.rollout };
    return finished(await attempt(task, world, act, carry)).outcome;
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
    const { syntheticTasks, seed } = this.config;
    const made =
      this.synthetic.get(id) ?? (await findSynthetic(this.environment, id, syntheticTasks, syntheticKey(seed)));
    if (!made) throw new InputError(`This job has no task "${id}". Choose another.`);
    this.synthetic.set(id, made);
    return made;
  }
}
