/** The simulator: episodes spread over a pool of workers, sampled in waves. */
import type { Remote } from 'comlink';
import type { Split, Task } from '../core/environment';
import type { Sampler, Sequence } from '../core/policy';
import type { DemonstrationJob, EpisodeJob, Rollout, Simulator } from '../core/trajectory';
import { Waves } from '../rollout/waves';
import type { WorkerHandle } from './platform';
import type { SampleForEpisode, SimulatorApi, SimulatorSetup } from './simulator-api';
import { WatchedWorker, WorkerLost } from './watched-worker';

type Play = (remote: Remote<SimulatorApi>, episode: number) => Promise<Rollout>;

export class SimulatorPool implements Simulator {
  private readonly workers: WatchedWorker[] = [];
  private waves?: Waves;

  /** `sampler` is first used by `roll`, so the workers can start while the model loads. */
  constructor(
    private readonly setup: SimulatorSetup,
    private readonly spawn: () => WorkerHandle,
    private readonly sampler: Sampler & { release(): void },
  ) {
    for (let index = 0; index < setup.config.workers; index++) this.worker(index);
  }

  tasks(split: Split): Promise<Task[]> {
    return this.worker(0).call((remote) => remote.tasks(split));
  }

  /** Each call starts on a cold cache, so what ran before it, or a restart, cannot change a sum. */
  roll(jobs: readonly EpisodeJob[], signal: AbortSignal): Promise<Rollout[]> {
    const tasks = jobs.map(({ task }) => task);
    return this.playAll(tasks, (remote, episode) => remote.roll(episode, jobs[episode]), signal).finally(() =>
      this.sampler.release(),
    );
  }

  demonstrate(jobs: readonly DemonstrationJob[], signal: AbortSignal): Promise<Rollout[]> {
    const tasks = jobs.map(({ task }) => task);
    return this.playAll(tasks, (remote, episode) => remote.demonstrate(jobs[episode]), signal);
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

  private async playTogether(episodes: number[], play: Play, signal: AbortSignal): Promise<(Rollout | WorkerLost)[]> {
    signal.throwIfAborted();
    const waves = new Waves(episodes, this.sampler, signal);
    this.waves = waves;
    const results = await Promise.allSettled(
      episodes.map((episode) =>
        this.worker(episode % this.setup.config.workers)
          .call((remote) => play(remote, episode))
          .finally(() => waves.leave(episode)),
      ),
    );
    await waves.settled();
    if (waves.failure) throw waves.failure.error;
    return results.map((result) => {
      if (result.status === 'fulfilled') return result.value;
      if (result.reason instanceof WorkerLost) return result.reason;
      throw result.reason;
    });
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
        this.setup.config.rollout.timeoutSeconds,
      );
      this.workers[index] = worker;
    }
    return this.workers[index];
  }
}
