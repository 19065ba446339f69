/**
 * An MCP server over stdio. The SDK's own transport signals only the process that it started, which leaves the real
 * server running behind a launcher such as `npx`. This one gives each server a process group, and ends it whole.
 */
import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, realpath } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join, resolve } from 'node:path';
import { type JSONRPCMessage, ReadBuffer, serializeMessage, type Transport } from '@modelcontextprotocol/client';
import { getDefaultEnvironment } from '@modelcontextprotocol/client/stdio';
import spawn from 'cross-spawn';
import { FOLDER, type ServerCommand, type ServerProcess } from '../../core/trust';
import { foldersFrom } from './project';
import { reapLater, reapNow } from './reaper';

const KEPT_CHARACTERS = 600;
/** How long a server may take to end by itself once its input is closed. */
const GRACE_MS = 1000;
const MAX_MESSAGE_MIB = 64;

/** Many servers log to standard output. The buffer skips a line of text, and throws on one of other JSON. */
function nextIn(buffer: ReadBuffer): JSONRPCMessage | null {
  for (;;) {
    try {
      return buffer.readMessage();
    } catch {
      // That line is gone from the buffer.
    }
  }
}

class GroupTransport implements Transport {
  onclose?: () => void;
  onerror?: (error: Error) => void;
  onmessage?: (message: JSONRPCMessage) => void;
  ending = '';
  errors = '';
  private child?: ChildProcessWithoutNullStreams;
  private closing?: Promise<void>;

  constructor(
    private readonly command: ServerCommand,
    private readonly cwd: string,
    private readonly folder: string,
  ) {}

  async start(): Promise<void> {
    const { command, args = [], env = {} } = this.command;
    const filled = (text: string): string => text.replaceAll(FOLDER, () => this.folder);
    const usual = getDefaultEnvironment();
    const programFolders = foldersFrom(this.cwd).map((folder) => join(folder, 'node_modules/.bin'));
    const child = spawn(command, args.map(filled), {
      cwd: this.cwd,
      env: {
        ...usual,
        PATH: [...programFolders, usual.PATH].join(delimiter),
        ...Object.fromEntries(Object.entries(env).map(([name, value]) => [name, filled(value)])),
      },
      detached: process.platform !== 'win32',
      windowsHide: true,
    }) as ChildProcessWithoutNullStreams;
    this.child = child;
    reapLater({ pid: child.pid, folder: this.folder });
    child.on('error', (error: NodeJS.ErrnoException) => {
      this.ending = error.code === 'ENOENT' ? `There is no program "${command}" to run in ${this.cwd}.` : error.message;
    });
    await once(child, 'spawn');
    const buffer = new ReadBuffer({ maxBufferSize: MAX_MESSAGE_MIB * 2 ** 20 });
    child.stdout.on('data', (chunk) => this.read(buffer, chunk));
    child.stderr.setEncoding('utf8').on('data', (text) => {
      this.errors = (this.errors + text).slice(-KEPT_CHARACTERS);
    });
    child.stdin.on('error', () => {}); // the process has ended, which is heard below
    child.on('exit', (code, signal) => {
      this.ending ||= `It ended with ${signal ?? `code ${code}`}.`;
      // Its children may hold the pipes open.
      void this.close();
    });
  }

  async send(message: JSONRPCMessage): Promise<void> {
    this.child?.stdin.write(serializeMessage(message));
  }

  close(): Promise<void> {
    this.closing ??= this.end();
    return this.closing;
  }

  private read(buffer: ReadBuffer, chunk: Buffer): void {
    try {
      buffer.append(chunk);
    } catch {
      this.ending ||= `It sent a message of more than ${MAX_MESSAGE_MIB} MiB.`;
      return void this.close();
    }
    for (let message = nextIn(buffer); message; message = nextIn(buffer)) this.onmessage?.(message);
  }

  private async end(): Promise<void> {
    const { child, folder } = this;
    if (child?.pid !== undefined) {
      child.stdin.end();
      await once(child, 'close', { signal: AbortSignal.timeout(GRACE_MS) }).catch(() => {});
    }
    reapNow({ pid: child?.pid, folder });
    this.onclose?.();
  }
}

export async function prepareServer(command: ServerCommand, file: string): Promise<ServerProcess> {
  // Servers report real paths, and on macOS the temporary folder lies behind a link.
  const folder = await realpath(await mkdtemp(join(tmpdir(), 'rehearse-mcp-')));
  reapLater({ folder });
  const transport = new GroupTransport(command, dirname(resolve(file)), folder);
  const lastWords = (): string => {
    const errors = transport.errors.trim();
    return `${transport.ending}${errors && ` It wrote:\n${errors}`}`.trim();
  };
  return { transport, folder, lastWords };
}
