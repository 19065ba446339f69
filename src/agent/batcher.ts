/** Lets any number of callers share samplers that take one call at a time, on one device. */
import type { Completion, SampleRequest } from '../core/policy';
import type { CachedSampler, WatchedRequest } from '../model/sampler';

export interface Following {
  /** Fails the request with its reason at once. Its row is free after the step that is under way. */
  signal?: AbortSignal;
  /** Hears all the tokens so far, after each step. To answer true ends the turn there. */
  onTokens?(tokens: readonly number[]): boolean | undefined;
}

interface Entry {
  sampler: Pick<CachedSampler, 'sample'>;
  request: WatchedRequest;
  resolve(completion: Completion): void;
  reject(error: unknown): void;
}

/** A sampler holds on to every request of a call, so under a steady load its calls must still end. */
const MOST_IN_A_CALL = 1024;

export class Batcher {
  private readonly waiting = new Set<Entry>();
  private readonly closing = new AbortController();
  private running?: Promise<void>;

  /** At most `rows` requests are written at once. The others wait in their order. */
  constructor(private readonly rows: number) {}

  async sample(
    sampler: Entry['sampler'],
    request: SampleRequest,
    { signal: given, onTokens }: Following = {},
  ): Promise<Completion> {
    const signals = [this.closing.signal, ...(given ? [given] : [])];
    for (const signal of signals) signal.throwIfAborted();
    let failed = false;
    let entry!: Entry;
    const fail = (error: unknown): void => {
      failed = true;
      this.waiting.delete(entry);
      entry.reject(error);
    };
    const watch = (tokens: readonly number[]): boolean => {
      try {
        return failed || onTokens?.(tokens) === true;
      } catch (error) {
        fail(error); // one caller's mistake must not end the whole batch
        return true;
      }
    };
    const result = new Promise<Completion>((resolve, reject) => {
      entry = { sampler, request: { ...request, watch }, resolve, reject };
    });
    const abort = (): void => fail(given?.reason);
    given?.addEventListener('abort', abort);
    this.waiting.add(entry);
    this.running ??= this.drain();
    return result.finally(() => given?.removeEventListener('abort', abort));
  }

  /** Fails every request, and resolves once the device is no longer in use. */
  async close(reason: Error): Promise<void> {
    this.closing.abort(reason);
    await this.running;
  }

  private async drain(): Promise<void> {
    await undefined; // requests of the same tick start together
    for (let [next] = this.waiting; next; [next] = this.waiting) await this.serve(next.sampler);
    this.running = undefined;
  }

  private async serve(sampler: Entry['sampler']): Promise<void> {
    const taken: Entry[] = [];
    let ended = 0;
    const take = (): WatchedRequest[] => {
      const free = this.rows - (taken.length - ended);
      const entries = [...this.waiting].filter((entry) => entry.sampler === sampler).slice(0, free);
      for (const entry of entries) this.waiting.delete(entry);
      taken.push(...entries);
      return entries.map(({ request }) => request);
    };
    const isWanted = (): boolean => [...this.waiting].some((entry) => entry.sampler !== sampler);
    const arrivals = (): WatchedRequest[] => (isWanted() || taken.length >= MOST_IN_A_CALL ? [] : take());
    const onEnd = (index: number, completion: Completion): void => {
      ended++;
      taken[index].resolve(completion);
    };
    try {
      const first = take();
      this.closing.signal.throwIfAborted();
      await sampler.sample(first, this.closing.signal, onEnd, arrivals);
    } catch (error) {
      for (const { reject } of taken) reject(error);
    }
  }
}
