/** Gives each episode an MCP server that no other episode is using. */
import type { RunConfig } from '../../../core/config';
import type { Note } from '../../../core/environment';
import type { ServerAccess } from '../../../core/outside';
import { semaphore } from '../../../core/semaphore';
import { Connection, type Link } from './connection';
import { linksTo } from './links';
import { type McpPart, namesFolder } from './part';
import { type ServerTool, toolsIn } from './tools';

/** More servers than this, starting at once in one worker, would only run into each other's time-out. */
const STARTING_AT_ONCE = 4;
/** A server that waits this long for its next episode is ended. */
const IDLE_MS = 600_000;

export interface Lease {
  connection: Connection;
  /** Throws if the server died meanwhile, since the episode's grade then means nothing. */
  release(): Promise<void>;
}

export class Servers {
  tools: ServerTool[] = [];
  private readonly idle = new Map<Connection, ReturnType<typeof setTimeout>>();
  private readonly starting = semaphore(STARTING_AT_ONCE);
  private readonly seats: () => Promise<() => void>;

  /** Contacts a server once, for its tools, so that one that does not start is refused before any episode. */
  static async open(part: McpPart, file: string, config: RunConfig, access?: ServerAccess): Promise<Servers> {
    const servers = new Servers(part, config, await linksTo(part, file, config, access));
    const { connection, release } = await servers.lease();
    try {
      servers.tools = toolsIn(await connection.tools(), part.tools);
    } finally {
      await release();
    }
    return servers;
  }

  private constructor(
    private readonly part: McpPart,
    private readonly config: RunConfig,
    private readonly link: () => Promise<Link>,
  ) {
    this.seats = semaphore(this.isRemote ? ((config.env as { sessions?: number }).sessions ?? 1) : Infinity);
  }

  async lease(): Promise<Lease> {
    const leave = await this.seats();
    try {
      const connection = this.takeIdle() ?? (await this.start());
      return { connection, release: () => this.takeBack(connection).finally(leave) };
    } catch (error) {
      leave();
      throw error;
    }
  }

  notes(): Note[] {
    const changing = this.tools.filter(({ readOnly }) => !readOnly).map(({ name }) => name);
    if (changing.length === 0) return [];
    const texts = [`Rollouts will really call these tools, which may change things: ${changing.join(', ')}.`];
    if (this.isRemote && !this.part.reset)
      texts.push('mcp has no reset, so an episode starts with whatever earlier sessions left on the server.');
    if (!this.isRemote && !namesFolder(this.part))
      texts.push(
        'The command never names {folder}, so episodes share any file or database that their servers write to.',
      );
    return texts.map((text) => ({ about: 'mcp', text, details: [] }));
  }

  private get isRemote(): boolean {
    return this.config.env.url !== undefined;
  }

  private async start(): Promise<Connection> {
    const started = await this.starting();
    try {
      return await Connection.open(await this.link(), this.config.rollout.timeoutSeconds);
    } finally {
      started();
    }
  }

  private takeIdle(): Connection | undefined {
    for (const [connection, timer] of this.idle) {
      clearTimeout(timer);
      this.idle.delete(connection);
      if (!connection.fault) return connection;
    }
    return undefined;
  }

  /** Only a process that she can reset is kept. A session over HTTP costs little, so each episode gets a new one. */
  private async takeBack(connection: Connection): Promise<void> {
    const { fault } = connection;
    if (fault || this.isRemote || !this.part.reset) await connection.close();
    else this.keep(connection);
    if (fault) throw fault;
  }

  private keep(connection: Connection): void {
    const end = (): void => {
      this.idle.delete(connection);
      void connection.close();
    };
    this.idle.set(connection, setTimeout(end, IDLE_MS));
  }
}
