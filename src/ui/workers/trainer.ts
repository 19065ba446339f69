/** What the trainer worker does: it takes one run's lock, owns the device, and trains. It is used once. */
import { wrap } from 'comlink';
import type { RunConfig } from '../../core/config';
import { InputError, isInputError } from '../../core/errors';
import { outlineOf, type RunEvent, type StartEvent } from '../../core/events';
import type { RunHeader } from '../../core/run-store';
import { whyNoThreads } from '../../platform/browser/threads';
import { type RunHome, startRun } from '../../run/start';
import { resolveConfig } from '../../settings/resolve';
import { openRunDatabase, type RunDatabase } from '../../store/browser/run-database';
import { type Agreed, agreedPlatform } from './agreed-platform';
import { heldDataset } from './held-dataset';
import type { HeldRun } from './manager';

/** What the page lets a user change on resuming. */
export type Changes = Partial<Pick<RunConfig, 'steps' | 'backend'>>;

/** Each try waits two seconds. A browser gives a busy worker as long to end, and its threads as long again. */
const LOCK_TRIES = 4;

async function lock(database: RunDatabase, id: string): Promise<(() => Promise<void>) | undefined> {
  for (let tries = 0; tries < LOCK_TRIES; tries++) {
    try {
      return await database.lock(id);
    } catch (error) {
      if (!isInputError(error)) throw error;
    }
  }
  return undefined;
}

/** Adds the reasons that only the page knows. */
function explained(start: StartEvent, { backend }: RunConfig): StartEvent {
  const sentences = [start.device];
  if (backend !== 'auto') sentences.push('It was chosen in the settings');
  const oneThread = start.backend === 'simd' && whyNoThreads();
  if (oneThread) sentences.push(oneThread);
  return { ...start, device: sentences.join('. ') };
}

/** The page saves a run with its data, and claims it, before it trains. Events are stored until the trainer lets go of it. */
function homeOf(run: HeldRun): RunHome<never> {
  return {
    find: async () => run,
    lock: async () => async () => {},
    read: async (config) => ({ config, dataset: await heldDataset(await run.inputs(), run), create: async () => run }),
  };
}

export class Trainer {
  private readonly stopping = new AbortController();
  private run?: HeldRun;
  private unlock?: () => Promise<void>;

  /** Whether the run is now ours; if not, another tab has it. `lent` serves a run that is kept in memory. */
  async claim(id: string, lent?: MessagePort): Promise<boolean> {
    if (lent) this.run = wrap(lent) as unknown as HeldRun;
    else {
      const database = await openRunDatabase();
      this.unlock = await lock(database, id);
      if (this.unlock) this.run = { ...database.store(id), inputs: () => database.inputs(id) };
    }
    return this.run !== undefined;
  }

  /** Stored at once, so that a reload while the model loads does not forget them. */
  async change(changes: Changes): Promise<void> {
    const header = await this.header();
    await this.claimed().setHeader({ ...header, config: resolveConfig([header.config, changes]) });
  }

  /** Returns once `listener` has had every event, without transcripts. After `pauseAfter` it stops as if told to. */
  async train(
    listener: (event: RunEvent) => void | Promise<void>,
    pauseAfter?: number,
    agreed: Agreed = {},
  ): Promise<void> {
    const run = this.claimed();
    let delivered: Promise<void> = Promise.resolve();
    try {
      const { config } = await this.header();
      let step = 0;
      const emit = (given: RunEvent): void => {
        const event = given.event === 'start' ? explained(given, config) : given;
        if (event.event === 'progress' && event.phase === 'rollout' && event.done === pauseAfter) this.stop();
        if ('step' in event) step = event.step;
        // The loop stores neither, and the page shows both after a reload. The run is whole without them.
        const saved = event.event === 'start' || event.event === 'done' ? run.append([event]) : undefined;
        delivered = Promise.allSettled([delivered, saved, listener(outlineOf(event))]).then(() => {});
      };
      const platform = agreedPlatform(config, agreed, (cause) => {
        const message = `A simd thread failed (${cause}), so training is slower. Reload the page to start it again.`;
        emit({ event: 'warning', step, code: 'thread-lost', message });
      });
      const request = { run: '', resume: true, configure: (): RunConfig => config, refusal: '' };
      await startRun(homeOf(run), request, { platform, signal: this.stopping.signal, emit });
    } catch (error) {
      if (!this.stopping.signal.aborted) throw error;
    } finally {
      await delivered;
      await this.unlock?.();
    }
  }

  stop(): void {
    this.stopping.abort();
  }

  private claimed(): HeldRun {
    if (!this.run) throw new Error('The trainer has not claimed a run');
    return this.run;
  }

  private async header(): Promise<RunHeader> {
    const header = await this.claimed().header();
    if (!header) throw new InputError('This run was saved without its settings. Delete it, and start a new run.');
    return header;
  }
}
