import type { RunConfig } from '../core/config';
import { InputError } from '../core/errors';
import type { RunStore } from '../core/run-store';
import type { Platform } from '../run/platform';
import { folderStore } from '../store/node/folder-store';
import type { FlagName, Flags } from './flags';
import type { Output } from './output';

export interface Invocation {
  flags: Flags;
  files: string[];
  output: Output;
  platform: Platform;
}

export interface Command {
  usage: string;
  summary: string;
  flags: FlagName[];
  takesFiles?: boolean;
  run(invocation: Invocation): Promise<void>;
}

/** The run that `--run` names, with its settings. */
export async function openRun(folder: string): Promise<{ store: RunStore; config: RunConfig }> {
  const store = folderStore(folder);
  const header = await store.header();
  if (!header) throw new InputError(`${folder} holds no run. Name a folder that \`rehearse train --out\` wrote.`);
  return { store, config: header.config };
}

/** Under `npm run`, one Ctrl-C arrives twice: from the terminal and from npm. */
const ECHO_MS = 1000;
export const INTERRUPTED = 130;

const controller = new AbortController();

/** Stops whatever waits on `interruption`, as Ctrl-C does. */
export function interrupt(): void {
  controller.abort();
}

/** Aborts on Ctrl-C or a polite kill, so that locks are let go. A second one ends the process at once. */
export function interruption(): AbortSignal {
  let first: number | undefined;
  for (const name of ['SIGINT', 'SIGTERM']) {
    process.on(name, () => {
      first ??= performance.now();
      if (performance.now() - first > ECHO_MS) process.exit(INTERRUPTED);
      controller.abort();
    });
  }
  return controller.signal;
}
