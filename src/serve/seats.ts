/** The places that clients take: there are only so many, and one that is left unused is freed. */
import { randomUUID } from 'node:crypto';
import { messageOf } from '../core/errors';
import { Player } from './player';
import type { Served } from './served';
import { Refusal } from './wire';

/** Requests of one client that may wait for their turn. */
const MAX_WAITING = 32;

/** OpenEnv calls it a session. */
export class Seat {
  readonly id = randomUUID();
  /** Set by the socket that is attached to it. */
  onClose?: (reason: string) => void;
  private queue: Promise<unknown> = Promise.resolve();
  private waiting = 0;
  private closed = false;
  private readonly timer: NodeJS.Timeout;

  constructor(
    private readonly player: Player,
    idleSeconds: number,
    private readonly onFree: () => void,
  ) {
    const expire = (): void => {
      if (this.waiting === 0) this.close(`Nothing came for ${idleSeconds} s`);
    };
    this.timer = setTimeout(expire, 1000 * idleSeconds).unref();
  }

  /** Requests are served one at a time, in the order that they came. */
  use<Result>(work: (player: Player) => Result | Promise<Result>): Promise<Result> {
    if (this.waiting >= MAX_WAITING) this.close('Too many requests were sent without waiting for an answer');
    this.waiting++;
    const result = this.queue.then(() => {
      if (this.closed) throw new Refusal('SESSION_ERROR', 'The session is closed.');
      return work(this.player);
    });
    this.queue = result
      .catch(() => {})
      .then(() => {
        this.waiting--;
        if (!this.closed) this.timer.refresh();
      });
    return result;
  }

  /** It stays taken until its episode has let go, so that clients that come and go cannot pile up work. */
  close(reason = ''): Promise<unknown> {
    if (this.closed) return this.queue;
    this.closed = true;
    clearTimeout(this.timer);
    this.onClose?.(reason);
    this.queue = this.queue.then(() => this.player.leave()).then(this.onFree);
    return this.queue;
  }
}

export class Seats {
  private readonly taken = new Map<string, Seat>();

  constructor(
    readonly served: Served,
    private readonly most: number,
    /** The flag or the settings that `most` comes from. */
    private readonly limit: string,
    private readonly idleSeconds: number,
  ) {}

  get count(): number {
    return this.taken.size;
  }

  take(): Seat {
    if (this.taken.size >= this.most)
      throw new Refusal(
        'CAPACITY_REACHED',
        `The server holds ${this.most} sessions, which is its limit (${this.limit}).`,
      );
    const seat: Seat = new Seat(new Player(this.served), this.idleSeconds, () => this.taken.delete(seat.id));
    this.taken.set(seat.id, seat);
    return seat;
  }

  find(id: string): Seat {
    const seat = this.taken.get(id);
    if (!seat) throw new Refusal('SESSION_ERROR', 'There is no such session. It may have been idle for too long.');
    return seat;
  }

  /** For a request that keeps nothing. */
  async borrow<Result>(work: (player: Player) => Result | Promise<Result>): Promise<Result> {
    const seat = this.take();
    return seat.use(work).finally(() => seat.close());
  }

  async closeAll(): Promise<void> {
    await Promise.all([...this.taken.values()].map((seat) => seat.close('The server is stopping')));
  }

  /** What a client is told of `error`. */
  refusalOf(error: unknown): Refusal {
    if (error instanceof Refusal) return error;
    this.served.report(messageOf(error));
    return new Refusal('EXECUTION_ERROR', 'The request failed. See the server’s log.');
  }
}
