/** Batched decoding on a KV cache that shares prefixes and lasts from turn to turn. */
import type { Arrivals, Completion, OnEnd, SampleRequest, Sampler } from '../core/policy';
import type { Backend } from '../tensor/backend';
import { Decoder, type Drawn, type LiveRow, type Row } from './decoder';
import type { Plan } from './plan';
import { type Lease, PrefixCache } from './prefix-cache';
import { checkTokens } from './shape';
import type { Transformer } from './transformer';

/** A prefill reads all the weights once more, so sequences join a batch only when they would be this share of it. */
const REFILL_SHARE = 1 / 4;

/** A request that somebody follows as it is written. */
export interface WatchedRequest extends SampleRequest {
  /** Hears all its tokens so far, after each step. To answer true gives up its row, and it ends as if out of tokens. */
  watch?(tokens: readonly number[]): boolean;
}

interface Live {
  request: WatchedRequest;
  lease: Lease;
  /** The slots that it reads: its lease's, but a twin's where they were computed once. */
  table: Int32Array;
  drawn: Drawn[];
  /** It changes only between steps, since a twin may read the slot that a step has filled. */
  dropped?: boolean;
}

const tokensOf = ({ drawn }: Live): number[] => drawn.map(({ token }) => token);

function stopOf({ request, drawn, dropped }: Live): Completion['stop'] | undefined {
  if (request.stopTokens.includes(drawn.at(-1)?.token ?? -1)) return 'stop';
  return dropped || drawn.length >= request.maxTokens ? 'length' : undefined;
}

/** Leases slots to as many of the first requests as fit without an eviction. */
function leaseFirst(cache: PrefixCache, requests: readonly SampleRequest[]): Live[] {
  const admitted: Live[] = [];
  for (const request of requests) {
    if (cache.cost(request.tokens, request.maxTokens) > cache.available) break;
    const lease = cache.lease(request.tokens, request.maxTokens);
    admitted.push({ request, lease, table: lease.table.slice(), drawn: [] });
  }
  return admitted;
}

/** Starts a cohort, while no lease is out. What is evicted is computed again when next needed. */
function admit(cache: PrefixCache, waiting: readonly SampleRequest[], maxRows: number): Live[] {
  const cost = ({ tokens, maxTokens }: SampleRequest): number => cache.cost(tokens, maxTokens);
  const next = waiting.slice(0, maxRows);
  const fits = (): boolean => next.reduce((sum, request) => sum + cost(request), 0) <= cache.available;
  if (!fits()) cache.keepOnly(waiting.map((request) => request.tokens));
  if (cost(next[0]) > cache.available) cache.keepOnly([next[0].tokens]);
  const cohort = leaseFirst(cache, next);
  if (cohort.length === 0) throw new Error('The KV cache cannot hold one episode. Lower rollout.maxTokens.');
  return cohort;
}

/**
 * One step in which sequences that are still identical, as a group's often are, are computed once. A row's past is
 * named by its previous slot, and a twin's table is pointed at the slot that the first of its kind fills.
 */
function decodeTwins(decoder: Decoder, rows: readonly LiveRow[], tables: readonly Int32Array[]): Promise<Drawn[][]> {
  const distinct: Row[] = [];
  const indexOf = new Map<string, number>();
  const sources = Int32Array.from(rows, (row) => {
    const { sequence, position, token } = row;
    const past = `${tables[sequence][position - 1]} ${token}`;
    const source = indexOf.get(past) ?? distinct.push(row) - 1;
    indexOf.set(past, source);
    tables[sequence][position] = tables[distinct[source].sequence][position];
    return source;
  });
  decoder.setTables(tables);
  return decoder.decodeShared(rows, distinct, sources);
}

export class CachedSampler implements Sampler {
  private cache?: PrefixCache;
  private decoder?: Decoder;

  constructor(
    private readonly model: Transformer,
    private readonly plan: Plan,
    private readonly backend: Backend,
    private readonly version: () => number,
    private readonly refillShare = REFILL_SHARE,
  ) {}

  /** One call at a time. */
  async sample(
    requests: readonly WatchedRequest[],
    signal: AbortSignal,
    onEnd?: OnEnd,
    arrivals?: Arrivals,
  ): Promise<Completion[]> {
    const { model, plan, backend } = this;
    const all = this.checked(requests);
    if (!this.decoder && plan.takesTurns) backend.trim();
    this.decoder ??= new Decoder(model, plan, backend);
    this.cache ??= new PrefixCache(plan.cacheSlots);
    const { cache, decoder } = this;
    const done: Live[] = [];
    const waiting = (): readonly SampleRequest[] => {
      // Only on `simd` are a row's bits the same in any batch, so that the time of an arrival cannot change them.
      if (arrivals && backend.name === 'simd') all.push(...this.checked(arrivals()));
      return all.slice(done.length);
    };
    try {
      while (done.length < all.length) {
        const cohort = await this.runCohort(decoder, cache, waiting, signal, (index, live) =>
          onEnd?.(done.length + index, this.completionOf(live)),
        );
        for (const live of cohort) cache.giveBack(live.request.tokens, tokensOf(live), live.lease);
        done.push(...cohort);
      }
    } catch (error) {
      this.release(); // the trie lists tokens that were never computed
      throw error;
    }
    return done.map((live) => this.completionOf(live));
  }

  /** Forgets what is cached. Its memory and the recorded steps stay, unless the learner needs the room. */
  release(): void {
    this.cache = undefined;
    if (this.plan.takesTurns) this.dispose();
  }

  dispose(): void {
    this.cache = undefined;
    if (!this.decoder) return;
    this.decoder.dispose();
    this.decoder = undefined;
    this.backend.trim();
  }

  private checked(requests: readonly SampleRequest[]): SampleRequest[] {
    for (const { tokens, maxTokens } of requests) {
      if (maxTokens < 1) throw new RangeError('A request must allow at least one token');
      checkTokens(this.model.shape, tokens, this.plan.maxTokens - tokens.length - maxTokens);
    }
    return [...requests];
  }

  private completionOf(live: Live): Completion {
    return {
      tokens: Int32Array.from(live.drawn, ({ token }) => token),
      logprobs: Float32Array.from(live.drawn, ({ logprob }) => logprob),
      entropies: Float32Array.from(live.drawn, ({ entropy }) => entropy),
      stop: stopOf(live) ?? 'length',
      version: this.version(),
    };
  }

  /** Decodes the first of `waiting` to their ends. Later ones take over finished rows for as long as the cache has room. */
  private async runCohort(
    decoder: Decoder,
    cache: PrefixCache,
    waiting: () => readonly SampleRequest[],
    signal: AbortSignal,
    onEnd: (index: number, live: Live) => void,
  ): Promise<Live[]> {
    const { decodeRows } = this.plan;
    const cohort = admit(cache, waiting(), decodeRows);
    await this.prefill(decoder, cohort, signal);
    // Twins and vacant rows are followed only where every step is read back. Elsewhere the first tables stay in place.
    const stepwise = this.backend.decodeSteps === 1;
    let active = [...cohort];
    while (active.length > 0) {
      await this.step(decoder, active, stepwise ? active : cohort, stepwise);
      for (const live of active.filter(stopOf)) {
        cache.keep(live.request.tokens, tokensOf(live), live.lease, live.table);
        onEnd(cohort.indexOf(live), live);
      }
      active = active.filter((live) => !stopOf(live));
      await this.pause(signal);
      if (!stepwise || active.length === 0) continue;
      const next = waiting().slice(cohort.length, cohort.length + decodeRows - active.length);
      if (next.length < this.refillShare * (active.length + next.length)) continue;
      const joining = leaseFirst(cache, next);
      if (joining.length > 0) await this.prefill(decoder, joining, signal);
      cohort.push(...joining);
      active.push(...joining);
    }
    return cohort;
  }

  private async prefill(decoder: Decoder, cohort: readonly Live[], signal: AbortSignal): Promise<void> {
    decoder.setTables(cohort.map(({ table }) => table));
    const rows: Row[] = [];
    for (const [sequence, { request, lease }] of cohort.entries()) {
      for (let position = lease.firstNew; position < request.tokens.length - 1; position++) {
        rows.push({ sequence, token: request.tokens[position], position });
      }
    }
    const most = this.plan.prefillRows;
    for (let first = 0; first < rows.length; first += most) {
      const enqueue = async (): Promise<void> => decoder.prefill(rows.slice(first, first + most));
      // Waiting for the pass before this one keeps the queue short enough to stop, and never leaves the device idle.
      await Promise.all([first > 0 && this.backend.settle(), enqueue()]);
      await this.pause(signal);
    }
  }

  /** Draws the next tokens of `active`. `tabled` are the sequences whose tables the decoder is to have, in their order. */
  private async step(
    decoder: Decoder,
    active: readonly Live[],
    tabled: readonly Live[],
    twins: boolean,
  ): Promise<void> {
    const rows = active.map((live) => {
      const { tokens, key, temperature } = live.request;
      const token = live.drawn.at(-1)?.token ?? tokens[tokens.length - 1];
      return {
        sequence: tabled.indexOf(live),
        token,
        position: tokens.length - 1 + live.drawn.length,
        key,
        temperature,
      };
    });
    const tables = tabled.map(({ table }) => table);
    const drawing = twins ? decodeTwins(decoder, rows, tables) : decoder.decode(rows);
    for (const [row, steps] of (await drawing).entries()) {
      const live = active[row];
      for (const step of steps) if (!stopOf(live)) live.drawn.push(step);
      live.dropped = live.request.watch?.(tokensOf(live));
    }
  }

  private async pause(signal: AbortSignal): Promise<void> {
    await this.backend.pause();
    signal.throwIfAborted();
  }
}
