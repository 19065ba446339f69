/**
 * Gathers the live episodes' requests into waves. A wave leaves when every episode has asked or ended, and is in the
 * order of the episodes, so neither timing nor the number of workers reaches the sampler. An episode gets its
 * turn as soon as that is written, so the simulator works while the sampler finishes the longer ones. A sampler whose
 * results cannot depend on timing may take the next turns into the wave that is under way.
 */
import type { Completion, SampleRequest, Sampler } from '../core/policy';

interface Asking {
  request: SampleRequest;
  resolve(completion: Completion): void;
  reject(error: unknown): void;
}

export class Waves {
  /** What stopped the sampler, if anything did. The episodes that it ended are not to blame. */
  failure?: { error: unknown };
  private readonly live: Set<number>;
  private readonly asking = new Map<number, Asking>();
  private sampling: Promise<void> = Promise.resolve();

  constructor(
    episodes: Iterable<number>,
    private readonly sampler: Sampler,
    private readonly signal: AbortSignal,
  ) {
    this.live = new Set(episodes);
  }

  ask(episode: number, request: SampleRequest): Promise<Completion> {
    return new Promise((resolve, reject) => {
      this.asking.set(episode, { request, resolve, reject });
      this.sendIfFull();
    });
  }

  /** To take another's place, join before it leaves. The next wave then waits for the newcomer. */
  join(episode: number): void {
    this.live.add(episode);
  }

  leave(episode: number): void {
    this.live.delete(episode);
    this.asking.delete(episode);
    this.sendIfFull();
  }

  /** Resolves when the sampler is idle, which a lost worker's episodes do not wait for. */
  settled(): Promise<void> {
    return this.sampling;
  }

  private takeAsking(): Asking[] {
    const taken = [...this.asking].sort(([a], [b]) => a - b).map(([, asking]) => asking);
    this.asking.clear();
    return taken;
  }

  private sendIfFull(): void {
    if (this.live.size === 0 || this.asking.size < this.live.size) return;
    const wave = this.takeAsking();
    const arrivals = (): SampleRequest[] => {
      const late = this.takeAsking();
      wave.push(...late);
      return late.map(({ request }) => request);
    };
    this.sampling = this.sampling.then(async () => {
      try {
        if (this.failure) throw this.failure.error;
        const completions = await this.sampler.sample(
          wave.map(({ request }) => request),
          this.signal,
          (i, completion) => wave[i].resolve(completion),
          arrivals,
        );
        for (const [i, { resolve }] of wave.entries()) resolve(completions[i]);
      } catch (error) {
        this.failure ??= { error };
        for (const { reject } of wave) reject(new Error('The sampler stopped'));
      }
    });
  }
}
