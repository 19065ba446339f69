/**
 * A client for an OpenAI-compatible API, on `fetch`. The `openai` package needs a newer Node than we do, and its own
 * retries would slip past the limit on requests.
 */
import type { RunConfig } from '../core/config';
import { InputError, isInputError, messageOf } from '../core/errors';
import type { WarningEvent } from '../core/events';
import { type JsonObject, objectIn, parseJson } from '../core/json';
import { mixedContentCause } from '../core/mixed-content';
import { type RetryPolicy, retry, TransientError } from '../core/retry';
import { CutPrompts } from './cut-prompts';
import { failureOf, KEY_REMEDY, type Reply, URL_REMEDY } from './failures';
import { Gate } from './gate';
import { complaintIn, malformedTurnIn, turnIn } from './reply';
import { NO_USAGE, type Usage, withUnreported, withUsageIn } from './usage';
import { type ChatRequest, type EndpointMessage, requestBody } from './wire';

export interface Patience extends RetryPolicy {
  /** For the whole reply, thinking included. */
  timeoutMs: number;
  /** So many requests lost in a row end the work. */
  losses: number;
}

const PATIENCE: Patience = { timeoutMs: 600_000, tries: 5, backoffMs: 500, longestWaitMs: 120_000, losses: 16 };

/** Node's `fetch` gives up by itself after 300 s of silence. */
const SILENCES = ['UND_ERR_HEADERS_TIMEOUT', 'UND_ERR_BODY_TIMEOUT'];

/** No reply came at all. */
class Unreachable extends TransientError {}

export class EndpointClient {
  private readonly url: string;
  private readonly model: string;
  readonly #key: string;
  private readonly extraBody: JsonObject;
  private readonly cutPrompts: CutPrompts;
  private readonly gate: Gate;
  private readonly patience: Patience;
  /** Aborted by the first mistake of the user's, which every other request would meet too. */
  private readonly broken = new AbortController();
  private reached = false;
  private losses = 0;
  private takesTemperature = true;
  private usage = NO_USAGE;

  constructor(
    settings: RunConfig['endpoint'],
    key = '',
    patience: Partial<Patience> = {},
    warn: (warning: WarningEvent) => void = (): void => {},
  ) {
    const { url, model, concurrency, requestsPerMinute, extraBody = '{}' } = settings;
    if (!url || !model) throw new InputError('There is no endpoint. Set endpoint.url and endpoint.model.');
    if (!URL.canParse(url)) throw new InputError(`${url} is not an address. ${URL_REMEDY}`);
    this.url = `${url.replace(/(\/chat\/completions)?\/*$/, '')}/chat/completions`;
    this.model = model;
    this.#key = key.trim();
    // `fetch` would refuse it too, but quotes it in doing so.
    if (/[^!-~]/.test(this.#key))
      throw new InputError(`The key has a space or a character that no key has. Copy it again. ${KEY_REMEDY}`);
    this.extraBody = objectIn(parseJson(extraBody));
    this.cutPrompts = new CutPrompts(warn);
    this.gate = new Gate(concurrency, 60_000 / requestsPerMinute);
    this.patience = { ...PATIENCE, ...patience };
  }

  /** The model's next turn. An `InputError` means that no request can work; any other error, that this one did not. */
  complete(request: ChatRequest, stop: AbortSignal): Promise<EndpointMessage> {
    return this.gate.admit(async () => {
      const signal = AbortSignal.any([stop, this.broken.signal]);
      try {
        const turn = await retry(() => this.attempt(request, signal), this.patience, signal);
        this.losses = 0;
        return turn;
      } catch (error) {
        signal.throwIfAborted();
        const failure = this.escalated(error);
        if (isInputError(failure)) this.broken.abort(failure);
        throw failure;
      }
    });
  }

  /** What was used since this was last called. */
  takeUsage(): Usage {
    const { usage } = this;
    this.usage = NO_USAGE;
    return usage;
  }

  private escalated(error: unknown): unknown {
    if (isInputError(error)) return error;
    if (error instanceof Unreachable && !this.reached) {
      const remedy = 'Check endpoint.url, and that the server runs. For the page, it must also allow this site (CORS)';
      return new InputError(`${error.message}. ${mixedContentCause(this.url) ?? remedy}.`);
    }
    if (++this.losses < this.patience.losses) return error;
    return new InputError(
      `${this.losses} requests in a row have failed. The last: ${messageOf(error)}. Check the server, or lower endpoint.requestsPerMinute.`,
    );
  }

  private async attempt(request: ChatRequest, signal: AbortSignal): Promise<EndpointMessage> {
    try {
      return await this.ask(this.takesTemperature ? request : { ...request, temperature: undefined }, signal);
    } catch (error) {
      if (!(error instanceof TransientError)) throw error;
      if (error.waitMs > this.patience.longestWaitMs) {
        const minutes = Math.ceil(error.waitMs / 60_000);
        throw new InputError(`${error.message}, and asks for a pause of ${minutes} minutes. Try again after that.`);
      }
      this.gate.hold(error.waitMs);
      throw error;
    }
  }

  private async ask(request: ChatRequest, signal: AbortSignal): Promise<EndpointMessage> {
    await this.gate.pace(signal);
    const reply = await this.post(requestBody(this.model, request, this.extraBody), signal);
    this.reached = true;
    const malformed = malformedTurnIn(reply.body);
    if (reply.status === 200) this.usage = withUsageIn(reply.body, this.usage);
    else if (malformed) this.usage = withUnreported(this.usage);
    if (malformed) return malformed;
    // Some reasoning models take no temperature but their own. It was the cause only if a request without it works.
    if (reply.status === 400 && request.temperature !== undefined && /temperature/i.test(complaintIn(reply.body))) {
      const turn = await this.ask({ ...request, temperature: undefined }, signal);
      this.takesTemperature = false;
      return turn;
    }
    const turn = reply.status === 200 ? turnIn(reply.body) : undefined;
    const { url, model, extraBody } = this;
    if (!turn) throw failureOf(reply, { url, model, key: this.#key, extraFields: Object.keys(extraBody) });
    if (turn.echo?.promptTokens) this.cutPrompts.observe(request, turn.echo.promptTokens);
    return turn;
  }

  /** Sends no header beyond these two, since a browser needs the server's leave for each. */
  private async post(body: string, signal: AbortSignal): Promise<Reply> {
    const { timeoutMs } = this.patience;
    const timeout = AbortSignal.timeout(timeoutMs);
    try {
      const response = await fetch(this.url, {
        method: 'POST',
        headers: { 'Content-Type': 'application/json', ...(this.#key && { Authorization: `Bearer ${this.#key}` }) },
        body,
        redirect: 'manual',
        credentials: 'omit',
        signal: AbortSignal.any([signal, timeout]),
      });
      return { status: response.status, headers: response.headers, body: await response.text() };
    } catch (error) {
      signal.throwIfAborted();
      if (timeout.aborted) throw new TransientError(`${this.url} did not answer within ${timeoutMs / 1000} s`);
      const { code } = ((error as Error).cause ?? {}) as { code?: string };
      if (code && SILENCES.includes(code)) throw new TransientError(`${this.url} was silent for too long (${code})`);
      throw new Unreachable(`${this.url} cannot be reached${code ? ` (${code})` : ''}`);
    }
  }
}
