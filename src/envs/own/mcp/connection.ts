/** A session with an MCP server. Nothing is sent twice: a call that was lost may still have been carried out. */
import {
  Client,
  ProtocolError,
  ProtocolErrorCode,
  SdkError,
  SdkErrorCode,
  type Tool,
  type Transport,
} from '@modelcontextprotocol/client';
import { messageOf } from '../../../core/errors';
import type { Json, JsonObject } from '../../../core/json';
import { textOf } from './content';
import { withFixedPaths, withRealPaths } from './workspace';

/** The way to a server, over stdio or HTTP. */
export interface Link {
  /** As a message names it: "the MCP server …". */
  name: string;
  transport: Transport;
  /** Its own folder, if its command names one. */
  folder?: string;
  /** What else is known of why it failed. */
  explain(error: unknown): string;
  /** Tells the server that the session is over. */
  leave?(): Promise<void>;
}

export interface ToolResult {
  text: string;
  /** Its structured content, if it has any. */
  data?: Json;
  isError: boolean;
}

const MAX_PAGES = 1000;

export class Connection {
  /** Once a server has died or been silent, nobody knows its state. */
  fault?: Error;
  private readonly client = new Client({ name: 'rehearse', version: '1' }, { listMaxPages: MAX_PAGES });
  private readonly options: { timeout: number };

  static async open(link: Link, timeoutSeconds: number): Promise<Connection> {
    const connection = new Connection(link, timeoutSeconds);
    const { client, options } = connection;
    try {
      await client.connect(link.transport, options);
    } catch (error) {
      await link.transport.close();
      throw connection.failure(error, 'did not start');
    }
    client.onclose = (): void => {
      connection.fault ??= connection.failure(undefined, 'has died');
    };
    return connection;
  }

  private constructor(
    private readonly link: Link,
    private readonly timeoutSeconds: number,
  ) {
    this.options = { timeout: 1000 * timeoutSeconds };
  }

  get folder(): string | undefined {
    return this.link.folder;
  }

  /** Of all its pages. */
  tools(): Promise<Tool[]> {
    return this.guarded(async () => (await this.client.listTools(undefined, this.options)).tools);
  }

  call(name: string, args: JsonObject): Promise<ToolResult> {
    const { folder } = this;
    return this.guarded(async () => withFixedPaths(await this.request(name, withRealPaths(args, folder)), folder));
  }

  async close(): Promise<void> {
    await this.link.leave?.().catch(() => {}); // the episode has its grade or its fault already
    await this.link.transport.close();
  }

  private async request(name: string, args: JsonObject): Promise<ToolResult> {
    try {
      // `callTool` would report a result that breaks the server's own schema as if the arguments were wrong.
      const result = await this.client.request(
        { method: 'tools/call', params: { name, arguments: args } },
        this.options,
      );
      const data = result.structuredContent as Json | undefined;
      return { text: textOf(result), isError: result.isError === true, ...(data !== undefined && { data }) };
    } catch (error) {
      // Servers of older revisions refuse wrong arguments in this way.
      if (error instanceof ProtocolError && error.code === ProtocolErrorCode.InvalidParams)
        return { text: error.message, isError: true };
      throw error;
    }
  }

  private async guarded<Result>(work: () => Promise<Result>): Promise<Result> {
    if (this.fault) throw this.fault;
    try {
      return await work();
    } catch (error) {
      this.fault ??= this.failure(error, 'failed');
      throw this.fault;
    }
  }

  private failure(error: unknown, happened: string): Error {
    const { link, timeoutSeconds } = this;
    if (error instanceof SdkError && error.code === SdkErrorCode.RequestTimeout)
      return new Error(`${link.name} did not answer within ${timeoutSeconds} s (rollout.timeoutSeconds)`);
    return new Error(
      `${link.name} ${happened}. ${error instanceof ProtocolError ? messageOf(error).slice(0, 300) : link.explain(error)}`,
    );
  }
}
