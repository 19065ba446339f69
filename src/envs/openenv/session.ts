/** One WebSocket to an OpenEnv server, which is one episode. Each message has one reply. */
import { z } from 'zod';
import type { JsonObject } from '../../core/json';
import type { Socket } from '../../core/outside';
import type { Server } from '../outside/server';

const fields = z.record(z.string(), z.json()) as z.ZodType<JsonObject>;
const resultShape = z.object({
  observation: fields,
  reward: z.union([z.number(), z.boolean()]).nullish(),
  done: z.boolean().default(false),
  metadata: fields.nullish(),
});
const complaintShape = z.object({
  message: z.string(),
  code: z.string().optional(),
  max_sessions: z.number().optional(),
  errors: z.array(z.object({ loc: z.array(z.union([z.string(), z.number()])), msg: z.string() })).catch([]),
});
const replyShape = z.discriminatedUnion('type', [
  z.object({ type: z.literal('observation'), data: resultShape }),
  z.object({ type: z.literal('error'), data: complaintShape }),
]);

export type StepResult = z.output<typeof resultShape>;

/** The server answered with an error. */
export class Complaint extends Error {
  constructor(
    server: Server,
    readonly details: z.output<typeof complaintShape>,
  ) {
    const { code = 'an error', message, max_sessions: most } = details;
    const remedy = code === 'CAPACITY_REACHED' ? `. Lower env.sessions${most ? ` to ${most} at most` : ''}` : '';
    super(`${server.url} reported ${server.quote(`${code} (${message})`)}${remedy}`);
  }
}

/** How long a server gets to free a session that we have closed. */
const CLOSING_MS = 5000;

export class Session {
  private readonly socket: Socket;
  private readonly inbox: string[] = [];
  private state: 'connecting' | 'open' | 'closed' = 'connecting';
  private wake = (): void => {};

  constructor(private readonly server: Server) {
    this.socket = server.access.openSocket(`${server.url.replace(/^http/, 'ws')}/ws`);
    for (const name of ['open', 'close', 'error'] as const) {
      this.socket.addEventListener(name, () => {
        this.state = name === 'open' ? 'open' : 'closed';
        this.wake();
      });
    }
    this.socket.addEventListener('message', ({ data }) => {
      this.inbox.push(String(data));
      this.wake();
    });
  }

  async ask(type: 'reset' | 'step', data: JsonObject): Promise<StepResult> {
    const { server } = this;
    const patience = 1000 * server.timeoutSeconds;
    if (!(await this.until(() => this.state !== 'connecting', patience))) throw server.silence();
    if (this.state === 'open') this.socket.send(JSON.stringify({ type, data }));
    // A full server says so before it is asked, and hangs up.
    if (!(await this.until(() => this.inbox.length > 0 || this.state === 'closed', patience))) throw server.silence();
    const text = this.inbox.shift();
    if (text === undefined)
      throw new Error(`${server.url} ${type === 'reset' ? 'refused or dropped' : 'dropped'} the connection`);
    const reply = server.read(text, replyShape, `a ${type}`);
    if (reply.type === 'error') throw new Complaint(server, reply.data);
    return reply.data;
  }

  /** The server hangs up once it has freed the session, and only then is there room for the next. */
  async close(wait: boolean): Promise<void> {
    if (this.state === 'open' && wait) {
      this.socket.send(JSON.stringify({ type: 'close' }));
      await this.until(() => this.state === 'closed', CLOSING_MS);
    }
    this.socket.close();
  }

  /** Whether it came to hold in time. */
  private until(holds: () => boolean, ms: number): Promise<boolean> {
    return new Promise((resolve) => {
      const timer = setTimeout(() => resolve(false), ms);
      this.wake = (): void => {
        if (!holds()) return;
        clearTimeout(timer);
        resolve(true);
      };
      this.wake();
    });
  }
}
