/** HTTP to an environment's server. Nothing is sent twice: an action that was lost may still have been carried out. */
import type { z } from 'zod';
import { InputError } from '../../core/errors';
import type { Json } from '../../core/json';
import { parseJson } from '../../core/json';
import { mixedContentCause } from '../../core/mixed-content';
import type { ServerAccess } from '../../core/outside';
import type { BuildInputs } from '../descriptor';

const TOKEN_REMEDY = 'The command line reads it from REHEARSE_SERVER_TOKEN. The page cannot send one.';

/** The server answered with a status other than 200. */
export class Refusal extends Error {
  constructor(
    message: string,
    readonly status: number,
  ) {
    super(message);
  }
}

export class Server {
  constructor(
    readonly url: string,
    readonly access: ServerAccess,
    readonly timeoutSeconds: number,
  ) {
    // `fetch` would refuse it too, but quotes it in doing so.
    if (/[^!-~]/.test(access.token ?? ''))
      throw new InputError('REHEARSE_SERVER_TOKEN has a space or a character that no token has. Copy it again.');
  }

  /** The server's own words, fit for a message that a run will keep. */
  quote(text: string): string {
    const { token } = this.access;
    return (token ? text.replaceAll(token, '[token]') : text).replace(/\s+/g, ' ').trim().slice(0, 300);
  }

  silence(): Error {
    return new Error(`${this.url} did not answer within ${this.timeoutSeconds} s (rollout.timeoutSeconds)`);
  }

  /** `text` as JSON of the given shape. `what` names the request that it answers. */
  read<Shape>(text: string, shape: z.ZodType<Shape>, what: string): Shape {
    const { data, error } = shape.safeParse(parseJson(text));
    if (error) throw new Error(`${this.url} answered ${what} with something that its protocol does not have`);
    return data;
  }

  /** Refuses an answer that asks for another address or for a token. */
  refuseDetour(status: number): void {
    // A browser hides a redirect behind the status 0.
    if (status === 0 || (status >= 300 && status < 400))
      throw new InputError(`${this.url} redirects elsewhere. Set env.url to the final address.`);
    if (status === 401 || status === 403) {
      const cause = this.access.token ? 'refused the token' : 'needs a token';
      throw new InputError(`${this.url} ${cause} (${status}). ${TOKEN_REMEDY}`);
    }
  }

  /** A GET or, with a body, a POST. */
  async request<Shape>(path: string, shape: z.ZodType<Shape>, body?: Json): Promise<Shape> {
    const { status, text } = await this.fetch(path, body);
    if (status === 200) return this.read(text, shape, path);
    this.refuseDetour(status);
    const said = text.trimStart().startsWith('<') ? '' : this.quote(text);
    throw new Refusal(`${this.url} answered ${path} with ${status}${said && ` (${said})`}`, status);
  }

  private async fetch(path: string, body?: Json): Promise<{ status: number; text: string }> {
    const { token } = this.access;
    const signal = AbortSignal.timeout(Math.ceil(1000 * this.timeoutSeconds));
    try {
      const response = await fetch(this.url + path, {
        method: body === undefined ? 'GET' : 'POST',
        headers: {
          ...(body !== undefined && { 'Content-Type': 'application/json' }),
          ...(token && { Authorization: `Bearer ${token}` }),
        },
        body: JSON.stringify(body),
        redirect: 'manual',
        credentials: 'omit',
        signal,
      });
      return { status: response.status, text: await response.text() };
    } catch (error) {
      if (signal.aborted) throw this.silence();
      const blocked = mixedContentCause(this.url);
      if (blocked) throw new Error(`${this.url} cannot be reached. ${blocked}`);
      const { code } = ((error as Error).cause ?? {}) as { code?: string };
      throw new Error(`${this.url} cannot be reached${code ? ` (${code})` : ''}`);
    }
  }
}

/** The address may have come in a link or in someone else's run, so only a caller with `access` gets to contact it. */
export function serversAt(addresses: readonly string[], { config, access }: Omit<BuildInputs, 'dataset'>): Server[] {
  if (!access) {
    throw new InputError(
      `This needs the environment at ${config.env.url}, which is contacted only to train, evaluate, check or play.`,
    );
  }
  return addresses.map((url) => new Server(url, access, config.rollout.timeoutSeconds));
}
