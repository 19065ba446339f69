/** What `--trust` lets a user's environment do. Only the Node platform has the means. */
import type { Transport } from '@modelcontextprotocol/client';

/** In a command's `args` and `env`, it stands for the server's own folder. */
export const FOLDER = '{folder}';

/** As in the settings of an MCP client. */
export interface ServerCommand {
  command: string;
  args?: string[];
  env?: Record<string, string>;
}

export interface ServerProcess {
  /** Starting it starts the process. Closing it ends the process and its children, and removes `folder`. */
  transport: Transport;
  /** A new, empty folder, which stands for `{folder}` in the command. */
  folder: string;
  /** How the process ended, if it has, and the last of what it wrote to its error stream. */
  lastWords(): string;
}

/** Hears a piece of trusted code, and all that it goes on to do. */
export type Hearer = (name: string, value?: unknown) => unknown;

export interface Trust {
  /** Runs `text` as the module at `file`, where `rehearse/env` is `library`. */
  importModule(file: string, text: string, library: object): Promise<object>;
  /** Runs `work`. From then on `tell` reaches `hearer`, as `console.log` does under the name `print`. */
  runHeardBy(hearer: Hearer, work: () => void): void;
  tell: Hearer;
  /** The command is found, and runs, from the folder of `file`. */
  prepareServer(command: ServerCommand, file: string): Promise<ServerProcess>;
}
