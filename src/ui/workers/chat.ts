/** The worker's side of Chat: one model, and a conversation each for its trained and its untrained weights. */
import { wrap } from 'comlink';
import { type ChatWorld, Conversation, openWorld } from '../../agent/conversation';
import type { Turn } from '../../agent/exchange';
import { AgentModel } from '../../agent/model';
import type { RunConfig } from '../../core/config';
import type { DataFile } from '../../core/dataset';
import type { Message, Task } from '../../core/environment';
import { messageOf } from '../../core/errors';
import type { ProgressEvent, RunEvent } from '../../core/events';
import { serialQueue } from '../../core/queue';
import { descriptorOf } from '../../envs/list';
import { openingOf } from '../../rollout/dry-run';
import { type Agreed, agreedPlatform } from './agreed-platform';
import type { ChatJob } from './chat-job';
import { heldDataset } from './held-dataset';
import type { HeldRun } from './manager';
import { shippedJob } from './shipped-job';

export type Side = 'untrained' | 'trained';

/** What a side has read and written, as JSON can hold it. With this a new worker goes on where an old one ended. */
export interface Memory {
  tokens: number[];
  lastTurn: number[];
  unread: Message[];
  task?: Task;
}

export interface Question {
  text: string;
  /** The checkpoint that answers. Without one, only the untrained model does. */
  step?: number;
  /** A side that has none begins afresh. */
  memories: Partial<Record<Side, Memory>>;
}

export type ChatEvent =
  | ProgressEvent
  /** `text` is the whole turn so far. */
  | { event: 'draft'; side: Side; text: string }
  | { event: 'message'; side: Side; message: Turn }
  | { event: 'notice'; side: Side; text: string }
  | { event: 'answered'; side: Side; memory?: Memory }
  | { event: 'failed'; side: Side; error: string };

export interface ChatFacts {
  examples: string[];
  takesFollowUps: boolean;
}

interface Loaded {
  step?: number;
  model: AgentModel;
  conversations: Record<Side, Conversation>;
}

type Report = (event: ChatEvent) => unknown;

const NEW_EPISODE =
  'The agent remembers the conversation, but its environment has started again, without what the tools did before.';

function memoryOf({ history, task }: Conversation): Memory | undefined {
  return history && { tokens: [...history.tokens], lastTurn: [...history.lastTurn], unread: history.unread, task };
}

export class Chat {
  private job!: ChatJob;
  private world!: ChatWorld;
  private loaded?: Loaded;
  private stopping = new AbortController();
  private readonly inTurn = serialQueue();

  /** `lent` serves the run's checkpoints. */
  async open(config: RunConfig, inputs: DataFile[], agreed: Agreed, lent?: MessagePort): Promise<void> {
    const store = lent && (wrap(lent) as unknown as HeldRun);
    await this.openJob({
      config,
      platform: agreedPlatform(config, agreed),
      dataset: await heldDataset(inputs, store),
      header: await store?.header(),
      checkpoints: store && (async () => ({ config, store })),
    });
  }

  async openShipped(database: Uint8Array): Promise<void> {
    await this.openJob(await shippedJob(database));
  }

  facts(): ChatFacts {
    return { examples: this.world.tasks.examples, takesFollowUps: this.world.takesFollowUps };
  }

  /** Loads the model, and has it read the system message while the user is still typing. */
  prepare(step: number, report: Report): Promise<void> {
    return this.work(report, async (signal, tell) => {
      const { model } = await this.load(step, signal, tell);
      const { environment } = this.world;
      const { messages, tools = [] } = await openingOf(environment, (await environment.tasks('train'))[0]);
      await model.complete(messages, tools, { maxTokens: 1, signal });
    });
  }

  /** The trained side goes first, since the two would only slow each other. */
  send({ text, step, memories }: Question, report: Report): Promise<void> {
    return this.work(report, async (signal, tell) => {
      const { conversations } = await this.load(step, signal, tell);
      const { env } = this.job.config;
      // A server may hold only one episode at a time.
      const takeTurns = step !== undefined && descriptorOf(env).seating?.(env, false) !== undefined;
      for (const side of step === undefined ? (['untrained'] as const) : (['trained', 'untrained'] as const)) {
        const conversation = conversations[side];
        const onNotice = (notice: string): unknown => tell({ event: 'notice', side, text: notice });
        try {
          await this.recall(conversation, memories[side], onNotice);
          tell({ event: 'draft', side, text: '' });
          await conversation.send(text, {
            signal,
            onNotice,
            onDraft: (draft) => tell({ event: 'draft', side, text: draft }),
            onMessage: (message) => tell({ event: 'message', side, message }),
          });
          tell({ event: 'answered', side, memory: memoryOf(conversation) });
        } catch (error) {
          signal.throwIfAborted();
          tell({ event: 'failed', side, error: messageOf(error) });
        } finally {
          if (takeTurns) await conversation.reset();
        }
      }
    });
  }

  /** The calls under way then return. */
  stop(): void {
    this.stopping.abort();
    this.stopping = new AbortController();
  }

  private async openJob(job: ChatJob): Promise<void> {
    this.job = job;
    this.world = await openWorld(job);
  }

  /** It returns only once the page has heard every event, as those travel on another port. */
  private work(report: Report, work: (signal: AbortSignal, tell: Report) => Promise<void>): Promise<void> {
    const { signal } = this.stopping;
    let heard: unknown;
    return this.inTurn(async () => {
      try {
        signal.throwIfAborted();
        await work(signal, (event) => (heard = report(event)));
      } catch (error) {
        if (!signal.aborted) throw error;
      } finally {
        await heard;
      }
    });
  }

  private async recall(
    conversation: Conversation,
    memory: Memory | undefined,
    tell: (text: string) => void,
  ): Promise<void> {
    if (!memory) return conversation.reset();
    if (!conversation.history && !descriptorOf(this.job.config.env).asking) tell(NEW_EPISODE);
    const { tokens, lastTurn, unread, task } = memory;
    conversation.history = { tokens: Int32Array.from(tokens), lastTurn: Int32Array.from(lastTurn), unread };
    conversation.task = task;
  }

  private async load(step: number | undefined, signal: AbortSignal, tell: Report): Promise<Loaded> {
    const { loaded: old, job, world } = this;
    if (old && old.step === step) return old;
    this.loaded = undefined;
    for (const conversation of Object.values(old?.conversations ?? {})) await conversation.reset();
    await old?.model.close();
    const saved = step === undefined ? undefined : await job.checkpoints?.();
    const emit = (event: RunEvent): unknown => event.event === 'progress' && tell(event);
    const model = await AgentModel.load(
      // The run may come from a machine with another backend.
      { config: { ...(saved ?? job).config, backend: 'auto' }, platform: job.platform, signal, emit },
      { run: saved && { store: saved.store, step: step as number }, withUntrained: true },
    );
    const conversations = { trained: new Conversation(model, world), untrained: new Conversation(model, world, true) };
    this.loaded = { step, model, conversations };
    return this.loaded;
  }
}
