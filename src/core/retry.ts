/** Tries a request again after a failure that may pass, with exponential backoff. */
import { sleep } from './sleep';

/** A failure that may pass. */
export class TransientError extends Error {
  constructor(
    message: string,
    /** The pause that the server asked for. */
    readonly waitMs = 0,
    /** What the user can do if it does not pass. */
    readonly remedy?: string,
  ) {
    super(message);
  }
}

export interface RetryPolicy {
  /** Of one request, the first included. */
  tries: number;
  /** It doubles with each try. */
  backoffMs: number;
  /** A server that asks for a longer pause is given up on. */
  longestWaitMs: number;
}

/** Waits before another try, or throws `error` if it will not pass or has come too often. */
export async function backOff(
  error: unknown,
  failures: number,
  policy: RetryPolicy,
  signal?: AbortSignal,
): Promise<void> {
  if (!(error instanceof TransientError) || failures >= policy.tries || error.waitMs > policy.longestWaitMs)
    throw error;
  const backoffMs = Math.min(policy.backoffMs * 2 ** (failures - 1), policy.longestWaitMs);
  await sleep(Math.max(backoffMs, error.waitMs), signal);
}

export async function retry<T>(attempt: () => Promise<T>, policy: RetryPolicy, signal?: AbortSignal): Promise<T> {
  for (let failures = 1; ; failures++) {
    try {
      return await attempt();
    } catch (error) {
      await backOff(error, failures, policy, signal);
    }
  }
}

/** `Retry-After` is in seconds, or a date. OpenAI adds a finer header of its own. */
export function retryAfterMs(headers: Headers): number {
  const after = headers.get('retry-after') || 'none';
  const readings = [
    Number(headers.get('retry-after-ms') || 'none'),
    1000 * Number(after),
    Date.parse(after) - Date.now(),
  ];
  return readings.find(Number.isFinite) ?? 0;
}
