/** One simulator worker, whose calls fail rather than hang when it dies or goes silent. */

import type { Endpoint } from 'comlink';
import { proxy, type Remote, wrap } from 'comlink';
import type { TrainerAccess } from '../core/outside';
import type { SampleForEpisode, SimulatorApi, SimulatorSetup } from './simulator-api';

export interface WorkerHandle {
  endpoint: Endpoint;
  /** Comlink's calls hang when a worker dies, so its death must be heard. */
  onDeath(listener: (cause: string) => void): void;
  terminate(): void;
}

export class WorkerLost extends Error {
  override readonly name = 'WorkerLost';
}

/** It had work, and was silent for too long. */
export class WorkerTimedOut extends WorkerLost {}

export class WatchedWorker {
  lost?: WorkerLost;
  private readonly remote: Remote<SimulatorApi>;
  private readonly ready: Promise<void>;
  private readonly pending = new Set<(error: Error) => void>();
  /** Calls that the worker is working on; those that wait for the sampler or the endpoint do not count. */
  private busy = 0;
  private timer?: ReturnType<typeof setTimeout>;

  constructor(
    private readonly handle: WorkerHandle,
    setup: SimulatorSetup,
    sample: SampleForEpisode,
    trainer: TrainerAccess,
    private readonly timeoutSeconds: number,
  ) {
    this.remote = wrap<SimulatorApi>(handle.endpoint);
    handle.onDeath((cause) => this.close(new WorkerLost(`A simulator worker died: ${cause}`)));
    const watchedSample: SampleForEpisode = (episode, request) => this.excused(() => sample(episode, request));
    const watched: TrainerAccess = { ...trainer, ask: (request) => this.excused(() => trainer.ask(request)) };
    // Starting up has no deadline: on a slow link it includes fetching the worker's code.
    this.ready = this.unlessLost(this.remote.open(setup, proxy(watchedSample), proxy(watched)));
    this.ready.catch(() => {}); // each call reports it
  }

  async call<T>(work: (remote: Remote<SimulatorApi>) => Promise<T>): Promise<T> {
    await this.ready;
    this.heard(+1);
    return this.unlessLost(work(this.remote)).finally(() => this.heard(-1));
  }

  close(cause = new WorkerLost('The simulator was closed')): void {
    this.lost ??= cause;
    clearTimeout(this.timer);
    this.handle.terminate();
    for (const reject of this.pending) reject(this.lost);
  }

  /** The worker's deadline does not run for a call that waits for this thread. */
  private excused<T>(wait: () => Promise<T>): Promise<T> {
    this.heard(-1);
    return wait().finally(() => this.heard(+1));
  }

  private unlessLost<T>(call: Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      if (this.lost) reject(this.lost);
      this.pending.add(reject);
      call.then(resolve, reject).finally(() => this.pending.delete(reject));
    });
  }

  private heard(change: number): void {
    this.busy += change;
    // More work is no sign of life: a stream of calls must not keep a silent worker from its deadline.
    if (change > 0 && this.busy > 1) return;
    clearTimeout(this.timer);
    if (this.busy <= 0 || this.lost) return;
    const cause = `The environment did not answer within ${this.timeoutSeconds} s (rollout.timeoutSeconds)`;
    this.timer = setTimeout(() => this.close(new WorkerTimedOut(cause)), 1000 * this.timeoutSeconds);
  }
}
