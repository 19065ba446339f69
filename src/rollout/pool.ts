/** The simulator: episodes spread over a pool of workers, sampled in waves. */
import type { Remote } from 'comlink';
import type { Note, Split, Task } from '../core/environment';
import { InputError, isInputError } from '../core/errors';
import type { RunEvent } from '../core/events';
import type { Ask, Seating, TrainerAccess } from '../core/outside';
import type { Sampler, Sequence } from '../core/policy';
import { type DemonstrationJob, type EpisodeJob, isFault, type Rollout, type Simulator } from '../core/trajectory';
import { Runaways } from './runaways';
import type { SampleForEpisode, SimulatorApi, SimulatorSetup } from './simulator-api';
import type { WorkerHandle } from './watched-worker';
import { WatchedWorker, WorkerLost, WorkerTimedOut } from './watched-worker';
import { Waves } from './waves';

type Play = (remote: Remote<SimulatorApi>, episode: number, seat: number) => Promise<Rollout>;

/** Each request to an outside server has the time-out to itself, and a worker may make several in a row. */
const REQUESTS_IN_A_ROW = 16;
/** Each live episode holds its world in a worker's memory. */
const MAX_LIVE = 4096;
/** After a stop, how long episodes may take to end by themselves. */
const GRACE_MS = 500;

/** For a pool that has no model behind it. */
export const NO_SAMPLER = { sample: () => Promise.reject(new Error('There is no model')), release: (): void => {} };

/** Episodes to play, by their places in a call. */
interface Round {
  episodes: number[];
  play: Play;
  /** These are begun before the others, where each episode has a seat. */
  urgent?: ReadonlySet<number>;
  /** Hears each episode's end. A throw ends all the others. */
  onEnd?(episode: number, rollout: Rollout): void;
}

export class SimulatorPool implements Simulator {
  private readonly workers: WatchedWorker[] = [];
  private readonly runaways = { roll: new Runaways(), demonstrate: new Runaways() };
  private waves?: Waves;
  private closed = false;
  /** A mistake in the endpoint's settings, which ends the work rather than one episode. */
  private refusal?: unknown;

  /** `sampler` is first used by `roll`, so the workers can start while the model loads. */
  constructor(
    private readonly setup: SimulatorSetup,
    private readonly spawn: () => WorkerHandle,
    private readonly sampler: Sampler & { release(): void },
    private readonly seating?: Seating,
    private readonly access: Partial<TrainerAccess> = {},
  ) {
    for (let index = 0; index < setup.config.workers; index++) this.worker(index);
  }

  /** Does `work`, and closes the pool if `signal` stops it. A worker that is busy would not notice by itself. */
  async during<Result>(signal: AbortSignal, work: () => Promise<Result>): Promise<Result> {
    signal.throwIfAborted();
    let timer: ReturnType<typeof setTimeout> | undefined;
    const stop = (): void => {
      timer = setTimeout(() => this.close(), GRACE_MS);
    };
    // A server must be told that its episodes are over, however long that takes.
    if (!this.seating) signal.addEventListener('abort', stop);
    try {
      return await work();
    } catch (error) {
      throw error instanceof WorkerLost && signal.aborted ? signal.reason : error;
    } finally {
      signal.removeEventListener('abort', stop);
      clearTimeout(timer);
    }
  }

  /** A run that has graded an episode has shown that not all run away, whichever tasks come next. */
  recall(history: readonly RunEvent[]): void {
    const graded = (each: RunEvent): boolean =>
      each.event === 'eval' || (each.event === 'step' && each.metrics.episodes > 0);
    if (history.some(graded)) this.runaways.roll.clear();
  }

  tasks(split: Split): Promise<Task[]> {
    return this.ask('loading its tasks', (remote) => remote.tasks(split));
  }

  reviewData(): Promise<Note[]> {
    return this.ask('reading the data', (remote) => remote.reviewData());
  }

  briefing(): ReturnType<SimulatorApi['briefing']> {
    return this.ask('opening a task', (remote) => remote.briefing());
  }

  /** Each call starts on a cold cache, so what ran before it, or a restart, cannot change a sum. */
  roll(jobs: readonly EpisodeJob[], signal: AbortSignal): Promise<Rollout[]> {
    const tasks = jobs.map(({ task }) => task);
    const play: Play = (remote, episode, seat) => remote.roll(episode, jobs[episode], seat);
    return this.playAll(tasks, play, this.runaways.roll, signal).finally(() => this.sampler.release());
  }

  demonstrate(jobs: readonly DemonstrationJob[], signal: AbortSignal): Promise<Rollout[]> {
    const tasks = jobs.map(({ task }) => task);
    const play: Play = (remote, episode, seat) => remote.demonstrate(jobs[episode], seat);
    return this.playAll(tasks, play, this.runaways.demonstrate, signal);
  }

  generate(count: number, key: number): Promise<Task[]> {
    return this.ask('making synthetic tasks', (remote) => remote.generate(count, key));
  }

  chats(): Promise<Sequence[]> {
    return this.ask('reading the chats', (remote) => remote.chats());
  }

  spell(tokens: readonly number[]): Promise<string[]> {
    return this.ask('decoding tokens', (remote) => remote.spell(tokens));
  }

  close(): void {
    this.closed = true;
    for (const worker of this.workers) worker.close();
  }

  /** A call that is no episode, so its time-out cannot be counted as a fault. */
  private async ask<Answer>(doing: string, call: (remote: Remote<SimulatorApi>) => Promise<Answer>): Promise<Answer> {
    try {
      const answer = await this.worker(0).call(call);
      if (this.refusal) throw this.refusal;
      return answer;
    } catch (error) {
      if (!(error instanceof WorkerTimedOut)) throw error;
      throw new InputError(`${error.message} while ${doing}. Raise that setting, or give it less to do.`);
    }
  }

  private async askEndpoint(request: Parameters<Ask>[0]): Promise<string> {
    try {
      if (!this.access.ask) throw new InputError('context.ask cannot reach an endpoint from here.');
      return await this.access.ask(request);
    } catch (error) {
      if (isInputError(error)) this.refusal ??= error;
      throw error;
    }
  }

  /** A lost worker takes its other episodes with it. Each is played again alone, and is a fault only if it is the cause. */
  private async playAll(
    tasks: readonly Task[],
    play: Play,
    runaways: Runaways,
    signal: AbortSignal,
  ): Promise<Rollout[]> {
    // A server that is slow now may recover.
    const urgent = runaways.witnesses(this.seating ? [] : tasks);
    const onEnd = (episode: number, rollout: Rollout): void => {
      if (this.refusal) throw this.refusal;
      if (urgent.has(episode)) runaways.hear(rollout);
    };
    const results = await this.playTogether({ episodes: [...tasks.keys()], play, urgent, onEnd }, signal);
    for (const episode of new Set([...urgent, ...tasks.keys()])) {
      if (!(results[episode] instanceof WorkerLost)) continue;
      const [again] = await this.playTogether({ episodes: [episode], play }, signal);
      const rollout = again instanceof WorkerLost ? { task: tasks[episode], fault: again.message } : again;
      results[episode] = rollout;
      onEnd(episode, rollout);
    }
    return results as Rollout[];
  }

  /** Where seats are fewer than episodes, the next in order takes each one that is left. */
  private async playTogether(round: Round, signal: AbortSignal): Promise<(Rollout | WorkerLost)[]> {
    const { episodes, play, urgent = new Set(), onEnd } = round;
    signal.throwIfAborted();
    const queue = [...episodes];
    const firsts = queue.splice(0, this.seating?.count ?? MAX_LIVE);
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
        if (!(result instanceof WorkerLost)) onEnd?.(episode, result);
        // A server that is down fails at once, and would take the whole queue with it.
        const retires = this.seating?.separate && (result instanceof WorkerLost || isFault(result)) && seats > 1;
        if (retires) seats--;
        else if (!(failure || waves.failure || signal.aborted)) next = queue.shift();
      } catch (error) {
        failure ??= { error };
        if (!this.seating) this.close();
      }
      if (next !== undefined) waves.join(next);
      waves.leave(episode);
      if (next !== undefined) await fill(next, seat);
    };
    const order = [...firsts.keys()].sort((a, b) => Number(urgent.has(firsts[b])) - Number(urgent.has(firsts[a])));
    await Promise.all(order.map((seat) => fill(firsts[seat], seat)));
    await waves.settled();
    failure = waves.failure ?? failure;
    if (failure) throw failure.error;
    if (queue.length > 0 || this.closed) signal.throwIfAborted();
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

  /** One that was lost is replaced, until the pool is closed. */
  worker(index: number): WatchedWorker {
    if (!this.workers[index] || (this.workers[index].lost && !this.closed)) {
      const sample: SampleForEpisode = async (episode, request) => {
        // A lost worker's last words may still be on their way.
        if (!this.waves || worker.lost) throw new Error('The episode is over');
        return this.waves.ask(episode, request);
      };
      const worker: WatchedWorker = new WatchedWorker(
        this.spawn(),
        this.setup,
        sample,
        { ask: (request) => this.askEndpoint(request), checkServer: async () => this.access.checkServer?.() },
        this.setup.config.rollout.timeoutSeconds * (this.seating ? REQUESTS_IN_A_ROW : 1),
      );
      this.workers[index] = worker;
    }
    return this.workers[index];
  }
}
