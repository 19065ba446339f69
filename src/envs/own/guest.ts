/** Calls into a user's file, and answers what it asks meanwhile. Whatever goes wrong is thrown with her file and line. */
import { z } from 'zod';
import { messageOf } from '../../core/errors';
import type { Json } from '../../core/json';
import type { ServerAccess } from '../../core/outside';
import type { Listener } from '../../sandbox/program';
import { readBundle } from './bundle/stored';
import { lineOfPart, PartError } from './parts';
import type { Runtime } from './runtime';
import { Sandboxed } from './sandboxed';
import { DOING, Services } from './services';
import { compile, errorAt, type Source } from './source';
import { Trusted } from './trusted';

const ROWS_AT_ONCE = 500;

const waiting = z.object({ id: z.number(), service: z.string(), given: z.string() });
const failure = z.object({ message: z.string(), stack: z.string() });

export interface Question<Answer> {
  method: string;
  args?: Json[];
  /** The part of her definition, as a message names it. */
  part: string;
  /** What the harness may fetch in parts, since their whole text might not fit beside them. */
  rows?: readonly Json[];
  /** A throw says what is wrong with the value. */
  read(value: Json | undefined): Answer;
}

/** What the harness has said during one call. */
interface Heard {
  requests: z.infer<typeof waiting>[];
  items: Json[][];
  line?: number;
  ending?: { result?: Json; failure?: z.infer<typeof failure> };
}

export class Guest {
  readonly services: Services;

  /** `timeoutSeconds` is for each call of trusted code, which has no budget. */
  static async load(source: Source, access?: ServerAccess, timeoutSeconds = Infinity): Promise<Guest> {
    // A bundle was made for the sandbox, and needs nothing beyond it.
    const trust = readBundle(source.text) ? undefined : access?.trust;
    const runtime = trust ? Trusted.open(source, trust, timeoutSeconds) : await Sandboxed.open(source);
    return new Guest(source, runtime, 0, access);
  }

  private constructor(
    private readonly source: Source,
    private readonly runtime: Runtime,
    key: number,
    private readonly access?: ServerAccess,
  ) {
    this.services = new Services(key, access?.ask);
  }

  /** `key` decides the `Math.random` of the copy and of its shells. */
  fork(key: number): Guest {
    return this.on(this.runtime.fork(key), key);
  }

  /** A copy for episodes to start from. */
  async withoutTasks(): Promise<Guest> {
    const forgetting = { method: 'forgetTasks', part: 'the file', read: (): void => {} };
    return this.on(await this.runtime.forEpisodes((copy) => this.on(copy, 0).ask(forgetting)), 0);
  }

  /** In bytes. */
  get size(): number {
    return this.runtime.size;
  }

  async ask<Answer>({ method, args = [], part, rows = [], read }: Question<Answer>): Promise<Answer> {
    const heard: Heard = { requests: [], items: [] };
    let wake = (): void => {};
    const listener: Listener = (name, value) => {
      if (name === 'wait' || name === 'result' || name === 'failure') wake();
      return this.hear(heard, rows, name, value);
    };
    let remark = '';
    try {
      this.runtime.serve({ method, args }, listener);
      // Requests are answered one at a time, in order, so that timing decides nothing.
      for (let answered = 0; answered < heard.requests.length || !heard.ending; ) {
        if (answered === heard.requests.length) {
          await this.runtime.wait(new Promise((resolve) => (wake = resolve)));
          continue;
        }
        const { id, service, given } = heard.requests[answered++];
        const answer = await this.services.answer(service, JSON.parse(given));
        this.runtime.serve({ method: 'resume', args: [id, answer] }, listener);
      }
      const { result, failure } = heard.ending;
      if (!failure) return read(heard.items.length > 0 ? heard.items.flat() : result);
      const place = this.runtime.placeOf(failure.stack);
      heard.line = place.line ?? heard.line;
      remark = place.remark ?? '';
      throw new Error(failure.message);
    } catch (error) {
      const line = error instanceof PartError ? lineOfPart(await compile(this.source), error) : heard.line;
      throw errorAt(this.source, line, `in ${part}: ${messageOf(error)}${remark}${this.runtime.remedyFor(error)}`);
    }
  }

  private hear(heard: Heard, rows: readonly Json[], name: string, value: Json | undefined): Json | undefined {
    if (name === 'rows' && typeof value === 'number') return rows.slice(value, value + ROWS_AT_ONCE);
    if (name === 'enter' && typeof value === 'number') heard.line = value;
    if (name === 'print') this.access?.print?.(String(value));
    if (name === 'items') heard.items.push(JSON.parse(String(value)));
    if (name === 'result') heard.ending = { result: typeof value === 'string' ? JSON.parse(value) : undefined };
    if (name === 'failure') heard.ending = { failure: failure.parse(value) };
    const { maxRequests } = this.runtime;
    if (name === 'wait' && heard.requests.push(waiting.parse(value)) > maxRequests)
      throw new Error(`it ${DOING[heard.requests[0].service]} more than ${maxRequests} times`);
    return undefined;
  }

  private on(runtime: Runtime, key: number): Guest {
    return new Guest(this.source, runtime, key, this.access);
  }
}
