/** Requests to the hub: which failures are worth another try, and what the others mean to a user. */
import { InputError, messageOf } from '../../core/errors';
import { mixedContentCause } from '../../core/mixed-content';
import { backOff, type RetryPolicy, retry, retryAfterMs, TransientError } from '../../core/retry';

export interface HubAccess {
  /** `https://huggingface.co`, or a mirror. */
  endpoint?: string;
  /** For gated and private models. */
  token?: string;
  fetch?: typeof fetch;
  /** The wait before the first retry, which then doubles, and how long a connection may be silent. */
  patience?: { retryMs?: number; silenceMs?: number };
}

export interface Reply {
  response: Response;
  /** The body's next chunk, or `undefined` at its end. */
  read(): Promise<Uint8Array | undefined>;
  close(): void;
}

export class HubClient {
  private readonly endpoint: string;
  private readonly token?: string;
  private readonly policy: RetryPolicy;

  constructor(
    readonly id: string,
    private readonly access: HubAccess,
  ) {
    this.endpoint = (access.endpoint || 'https://huggingface.co').replace(/\/+$/, '');
    this.token = access.token?.trim();
    // A longer pause would look like a hang, so it is left to the user.
    this.policy = { tries: 5, backoffMs: access.patience?.retryMs ?? 500, longestWaitMs: 30_000 };
    if (!/^https?:\/\//i.test(this.endpoint) || !URL.canParse(this.endpoint)) {
      throw new InputError(`The hub's address ${this.endpoint} is not a URL. Give one like https://huggingface.co.`);
    }
    // Checked here because `fetch` would quote the token in its own error.
    if (this.token && !/^[!-~]+$/.test(this.token)) {
      throw new InputError('The Hugging Face token has spaces or unusual characters in it. Copy it again.');
    }
  }

  /** One try. `what` names the thing in messages. The caller closes the reply. */
  async get(path: string, what: string, range?: string): Promise<Reply> {
    const abort = new AbortController();
    const close = (): void => abort.abort();
    const watched = async <T>(operation: () => Promise<T>, failure: string, remedy?: string): Promise<T> => {
      const timer = setTimeout(close, this.access.patience?.silenceMs ?? 60_000);
      try {
        return await operation();
      } catch (error) {
        const cause = error instanceof Error && error.cause ? error.cause : error;
        throw new TransientError(
          `${failure} (${abort.signal.aborted ? 'timed out' : messageOf(cause) || messageOf(error)})`,
          0,
          remedy,
        );
      } finally {
        clearTimeout(timer);
      }
    };
    const headers: Record<string, string> = {};
    // Large files redirect to another origin, and `fetch` drops this header on the way.
    if (this.token) headers.Authorization = `Bearer ${this.token}`;
    if (range) headers.Range = `bytes=${range}`;
    const send = this.access.fetch ?? fetch;
    // Past the browser's own cache, which would keep a second copy and could replay a bad reply. With no referrer,
    // because the hub blocks some sites.
    const options: RequestInit = { headers, signal: abort.signal, cache: 'no-store', referrerPolicy: 'no-referrer' };
    const response = await watched(
      () => send(`${this.endpoint}/${path}`, options),
      `${new URL(this.endpoint).host} cannot be reached`,
      mixedContentCause(this.endpoint),
    );
    if (!response.ok) {
      close();
      throw this.refusal(response, what);
    }
    const body = response.body?.getReader();
    const read = (): Promise<Uint8Array | undefined> =>
      watched(async () => (await body?.read())?.value, 'the connection was lost');
    return { response, read, close };
  }

  /** For a download, which resumes where `retrying` would start again. */
  recover(error: unknown, failures: number, what: string): Promise<void> {
    return backOff(error, failures, this.policy).catch((last) => giveUp(last, what));
  }

  retrying<T>(what: string, attempt: () => Promise<T>): Promise<T> {
    return retry(attempt, this.policy).catch((last) => giveUp(last, what));
  }

  private refusal({ status, headers }: Response, what: string): Error {
    const seconds = pauseIn(headers);
    const wait = seconds > 0 ? `Try again in ${seconds} s` : undefined;
    if (status === 429) {
      const raise = this.token ? '' : ', or give a Hugging Face token, which has higher limits';
      const remedy = `${wait ?? 'Try again in five minutes'}${raise}`;
      return new TransientError('the hub is limiting requests (HTTP 429)', 1000 * seconds, remedy);
    }
    if (status === 408 || status >= 500)
      return new TransientError(`the hub answered HTTP ${status}`, 1000 * seconds, wait);

    // These two have no code of their own.
    const said = headers.get('X-Error-Message') ?? '';
    if (said.startsWith('Invalid credentials in Authorization header')) {
      return new InputError(
        `The hub does not accept the Hugging Face token (HTTP ${status}). Give a valid one, or none for a public model.`,
      );
    }
    if (said.startsWith('Access to this resource is disabled')) {
      return new InputError(`The hub has disabled ${this.id} (HTTP ${status}). Choose another model.`);
    }
    const code = headers.get('X-Error-Code');
    const giveToken = this.token ? 'check that your token is valid and may read it' : 'give a Hugging Face token';
    if (code === 'GatedRepo' || status === 403) {
      return new InputError(
        `${this.id} is gated, or access to it was refused (HTTP ${status}). Accept its terms at ` +
          `${this.endpoint}/${this.id} and ${giveToken}, or load it from a folder.`,
      );
    }
    if (code === 'RevisionNotFound') {
      return new InputError(`The hub has no such revision: ${what}. Give a branch, a tag or a commit of that model.`);
    }
    // So as not to reveal private models, the hub answers 401 for one that does not exist.
    if (status === 401 || (status === 404 && code !== 'EntryNotFound')) {
      return new InputError(
        `The hub has no model ${this.id} that you may read (HTTP ${status}). Check the spelling; ` +
          `if it is private or gated, ${giveToken}.`,
      );
    }
    return downloadFailed(what, `the hub answered HTTP ${status}`);
  }
}

/** In seconds: the longer of `Retry-After` and the `t` of a `RateLimit` that has nothing left. */
function pauseIn(headers: Headers): number {
  const asked = retryAfterMs(headers) / 1000;
  const spent = (headers.get('RateLimit') ?? '').split(',').filter((limit) => /;\s*r=0\b/.test(limit));
  return Math.ceil(Math.max(0, asked, ...spent.map((limit) => Number(/;\s*t=(\d+)/.exec(limit)?.[1] ?? 0))));
}

/** The message of a `TransientError` completes "Could not download …: ". */
function giveUp(error: unknown, what: string): never {
  throw error instanceof TransientError ? downloadFailed(what, error.message, error.remedy) : error;
}

export function downloadFailed(what: string, cause: string, remedy = 'Check the network and try again'): InputError {
  return new InputError(`Could not download ${what}: ${cause}. ${remedy}, or load the model from a folder.`);
}
