/** Requests to the hub: which failures are worth another try, and what the others mean to a user. */
import { InputError, messageOf } from '../../core/errors';

export interface HubAccess {
  /** `https://huggingface.co`, or a mirror. */
  endpoint?: string;
  /** For gated and private models. */
  token?: string;
  fetch?: typeof fetch;
  /** The wait before the first retry, which then doubles, and how long a connection may be silent. */
  patience?: { retryMs?: number; silenceMs?: number };
}

/** A failure that may pass. Its message completes "Could not download …: ". */
export class Setback extends Error {
  constructor(
    message: string,
    readonly retryAfterMs = 0,
  ) {
    super(message);
  }
}

export interface Reply {
  response: Response;
  /** The body's next chunk, or `undefined` at its end. */
  read(): Promise<Uint8Array | undefined>;
  close(): void;
}

const ATTEMPTS = 5;
const MAX_WAIT_MS = 30_000;

export class HubClient {
  private readonly endpoint: string;
  private readonly token?: string;

  constructor(
    readonly id: string,
    private readonly access: HubAccess,
  ) {
    this.endpoint = (access.endpoint || 'https://huggingface.co').replace(/\/+$/, '');
    this.token = access.token?.trim();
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
    const watched = async <T>(operation: () => Promise<T>, failure: string): Promise<T> => {
      const timer = setTimeout(close, this.access.patience?.silenceMs ?? 60_000);
      try {
        return await operation();
      } catch (error) {
        const cause = error instanceof Error && error.cause ? error.cause : error;
        throw new Setback(`${failure} (${abort.signal.aborted ? 'timed out' : messageOf(cause) || messageOf(error)})`);
      } finally {
        clearTimeout(timer);
      }
    };
    const headers: Record<string, string> = {};
    // Large files redirect to another origin, and `fetch` drops this header on the way.
    if (this.token) headers.Authorization = `Bearer ${this.token}`;
    if (range) headers.Range = `bytes=${range}`;
    const send = this.access.fetch ?? fetch;
    const response = await watched(
      // Past the browser's own cache, which would keep a second copy and could replay a bad reply.
      () => send(`${this.endpoint}/${path}`, { headers, signal: abort.signal, cache: 'no-store' }),
      `${new URL(this.endpoint).host} cannot be reached`,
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

  /** Waits before another try, or throws if `error` will not pass or has come too often. */
  async recover(error: unknown, failures: number, what: string): Promise<void> {
    if (!(error instanceof Setback)) throw error;
    if (failures >= ATTEMPTS) throw downloadFailed(what, error.message);
    const backoff = (this.access.patience?.retryMs ?? 500) * 2 ** (failures - 1);
    await new Promise((resolve) => setTimeout(resolve, Math.min(Math.max(backoff, error.retryAfterMs), MAX_WAIT_MS)));
  }

  async retrying<T>(what: string, attempt: () => Promise<T>): Promise<T> {
    for (let failures = 1; ; failures++) {
      try {
        return await attempt();
      } catch (error) {
        await this.recover(error, failures, what);
      }
    }
  }

  private refusal({ status, headers }: Response, what: string): Error {
    const retryAfterMs = Number(headers.get('Retry-After')) * 1000 || 0;
    if (status === 429) return new Setback('the hub is limiting requests from this address (HTTP 429)', retryAfterMs);
    if (status === 408 || status >= 500) return new Setback(`the hub answered HTTP ${status}`, retryAfterMs);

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

export function downloadFailed(what: string, cause: string): InputError {
  return new InputError(
    `Could not download ${what}: ${cause}. Check the network and try again, or load the model from a folder.`,
  );
}
