/** The simulator: episodes spread over a pool of workers, sampled in waves. */
import type { Remote } from 'comlink';
import type { Note, Split, Task } from '../core/environment';
import type { Seating } from '../core/outside';
import type { Sampler, Sequence } from '../core/policy';
import { type DemonstrationJob, type EpisodeJob, isFault, type Rollout, type Simulator } from '../core/trajectory';
import type { SampleForEpisode, SimulatorApi, SimulatorSetup } from './simulator-api';
import type { WorkerHandle } from './watched-worker';
import { WatchedWorker, WorkerLost } from './watched-worker';
import { Waves } from './waves';

type Play = (remote: Remote<SimulatorApi>, episode: number, seat: number) => Promise<Rollout>;

/** Each request to an outside server has the time-out to itself, and a worker may make several in a row. */
const REQUESTS_IN_A_ROW = 16;

export class SimulatorPool implements Simulator {
  private readonly workers: WatchedWorker[] = [];
  private waves?: Waves;

  /** `sampler` is first used by `roll`, so the workers can start while the model loads. */
  constructor(
    private readonly setup: SimulatorSetup,
    private readonly spawn: () => WorkerHandle,
    private readonly sampler: Sampler & { release(): void },
    private readonly seating?: Seating,
  ) {
    for (let index = 0; index < setup.config.workers; index++) this.worker(index);
  }

  tasks(split: Split): Promise<Task[]> {
    return this.worker(0).call((remote) => remote.tasks(split));
  }

  reviewData(): Promise<Note[]> {
    return this.worker(0).call((remote) => remote.reviewData());
  }

  /** Each call starts on a cold cache, so what ran before it, or a restart, cannot change a sum. */
  roll(jobs: readonly EpisodeJob[], signal: AbortSignal): Promise<Rollout[]> {
    const tasks = jobs.map(({ task }) => task);
    return this.playAll(tasks, (remote, episode, seat) => remote.roll(episode, jobs[episode], seat), signal).finally(
      () => this.sampler.release(),
    );
  }

  demonstrate(jobs: readonly DemonstrationJob[], signal: AbortSignal): Promise<Rollout[]> {
    const tasks = jobs.map(({ task }) => task);
    return this.playAll(tasks, (remote, episode, seat) => remote.demonstrate(jobs[episode], seat), signal);
  }

  generate(count: number, key: number): Promise<Task[]> {
    return this.worker(0).call((remote) => remote.generate(count, key));
  }

  chats(): Promise<Sequence[]> {
    return this.worker(0).call((remote) => remote.chats());
  }

  spell(tokens: readonly number[]): Promise<string[]> {
    return this.worker(0).call((remote) => remote.spell(tokens));
  }

  close(): void {
    for (const worker of this.workers) worker.close();
  }

  /** A lost worker takes its other episodes with it. Each is played again alone, and is a fault only if it is the cause. */
  private async playAll(tasks: readonly Task[], play: Play, signal: AbortSignal): Promise<Rollout[]> {
    const rollouts: Rollout[] = [];
    for (const [episode, first] of (await this.playTogether([...tasks.keys()], play, signal)).entries()) {
      const [result] = first instanceof WorkerLost ? await this.playTogether([episode], play, signal) : [first];
      rollouts.push(result instanceof WorkerLost ? { task: tasks[episode], fault: result.message } : result);
    }
    return rollouts;
  }

  /** Where seats are fewer than episodes, the next in order takes each one that is left. */
  private async playTogether(episodes: number[], play: Play, signal: AbortSignal): Promise<(Rollout | WorkerLost)[]> {
    signal.throwIfAborted();
    const queue = [...episodes];
    const firsts = queue.splice(0, this.seating?.count ?? queue.length);
    const waves = new Waves(firsts, this.sampler, signal);
    this.waves = waves;
    const results = new Map<number, Rollout | WorkerLost>();
    let failure: { error: unknown } | undefined;
    let seats = firsts.length;
    const fill = async (episode: number, seat: number): Promise<void> => {
      let next: number | undefined;
      try {
        const result = await this.playOne(seat, (remote) => play(remote, episode, seat));
        results.set(episode, result);
        // A server that is down fails at once, and would take the whole queue with it.
        const retires = this.seating?.separate && (result instanceof WorkerLost || isFault(result)) && seats > 1;
        if (retires) seats--;
        else if (!(failure || waves.failure || signal.aborted)) next = queue.shift();
      } catch (error) {
        failure ??= { error };
      }
      if (next !== undefined) waves.join(next);
      waves.leave(episode);
      if (next !== undefined) await fill(next, seat);
    };
    await Promise.all(firsts.map(fill));
    await waves.settled();
    failure = waves.failure ?? failure;
    if (failure) throw failure.error;
    if (queue.length > 0) signal.throwIfAborted();
    return episodes.map((episode) => results.get(episode) as Rollout | WorkerLost);
  }

  private async playOne(
    seat: number,
    play: (remote: Remote<SimulatorApi>) => Promise<Rollout>,
  ): Promise<Rollout | WorkerLost> {
    try {
      return await this.worker(seat % this.setup.config.workers).call(play);
    } catch (error) {
      if (error instanceof WorkerLost) return error;
      throw error;
    }
  }

  /** One that was lost is replaced. */
  worker(index: number): WatchedWorker {
    if (!this.workers[index] || this.workers[index].lost) {
      const sample: SampleForEpisode = async (episode, request) => {
        // A lost worker's last words may still be on their way.
        if (!this.waves || worker.lost) throw new Error('The episode is over');
        return this.waves.ask(episode, request);
      };
      const worker: WatchedWorker = new WatchedWorker(
        this.spawn(),
        this.setup,
        sample,
        this.setup.config.rollout.timeoutSeconds * (this.seating ? REQUESTS_IN_A_ROW : 1),
      );
      this.workers[index] = worker;
    }
    return this.workers[index];
  }
}
