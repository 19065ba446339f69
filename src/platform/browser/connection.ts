/** Comlink between the page and a worker, with calls that fail rather than hang when the worker dies. */
import { expose, type Remote, wrap } from 'comlink';
import { deviceKind, listenForDeviceKind } from './handheld';
import { onWorkerError } from './worker-errors';

/**
 * A worker that just ends fires no event. So it holds a Web Lock for life and tells the page the lock's name:
 * when the page gets that lock, the worker is gone. Where there are no locks, only errors are heard.
 */
interface Lifeline {
  lifeline: string;
}

/** The worker's side. */
export function exposeToPage(api: object): void {
  listenForDeviceKind();
  expose(api);
  if (!navigator.locks) return;
  const lifeline = `rehearse/worker/${crypto.randomUUID()}`;
  const holdForLife = (): Promise<never> => {
    self.postMessage({ lifeline } satisfies Lifeline);
    return new Promise(() => {});
  };
  navigator.locks.request(lifeline, holdForLife).catch(() => {}); // a site that may not store data has no locks
}

/** The page's side. */
export class Connection<Api> {
  private readonly remote: Remote<Api>;
  private readonly pending = new Set<(error: Error) => void>();
  private ended?: Error;

  constructor(
    private readonly worker: Worker,
    explainDeath: (cause: string) => string,
    /** Closes the connection when it aborts. */
    signal?: AbortSignal,
  ) {
    worker.postMessage(deviceKind());
    this.remote = wrap<Api>(worker);
    const died = (cause: string): void => this.close(new Error(explainDeath(cause)));
    onWorkerError(worker, died);
    if (signal?.aborted) this.close();
    signal?.addEventListener('abort', () => this.close());
    worker.addEventListener('message', ({ data }: MessageEvent<Partial<Lifeline>>) => {
      if (data.lifeline) navigator.locks.request(data.lifeline, () => died('it ended without a word'));
    });
  }

  call<Result>(work: (remote: Remote<Api>) => Promise<Result>): Promise<Result> {
    if (this.ended) return Promise.reject(this.ended);
    return new Promise((resolve, reject) => {
      this.pending.add(reject);
      work(this.remote)
        .then(resolve, reject)
        .finally(() => this.pending.delete(reject));
    });
  }

  /** Ends the worker and those that it started. Calls, under way or to come, fail with `reason`. */
  close(reason: Error = new Error('The worker was closed')): void {
    this.ended ??= reason;
    this.worker.terminate();
    for (const reject of this.pending) reject(this.ended);
    this.pending.clear();
  }
}
