/** `rehearse/node`. The work is done in a child process, which keeps Dawn and V8's flags out of the caller's. */
import { fork } from 'node:child_process';
import { wrap } from 'comlink';
import { libraryOn } from './client';
import { ipcEndpoint } from './ipc';
import type { Channel, Report, Reported, ServiceApi } from './protocol';
import type { Library } from './types';

export type * from './types';

function connect(hear: (event: Reported) => void): Channel<string> {
  const child = fork(new URL('node-process.js', import.meta.url), {
    execArgv: [],
    serialization: 'advanced',
    stdio: ['ignore', 'inherit', 'inherit', 'ipc'],
  });
  const service = wrap(ipcEndpoint(child)) as unknown as ServiceApi<string>;
  const pending = new Set<(error: Error) => void>();
  let ended: Error | undefined;

  function end(reason: string): void {
    ended ??= new Error(reason);
    child.kill();
    for (const reject of pending) reject(ended);
  }

  /** An idle agent does not keep its caller alive. */
  function holdWhileBusy(): void {
    for (const handle of [child, child.channel]) handle?.[pending.size > 0 ? 'ref' : 'unref']();
  }

  child.on('message', ({ reported }: Partial<Report>) => reported && hear(reported));
  child.on('error', (error) => end(`Rehearse's process failed: ${error.message}`));
  child.on('exit', (code, signal) => end(`Rehearse's process ended with ${signal ?? `code ${code}`}.`));
  return {
    call: (work) =>
      new Promise((resolve, reject) => {
        if (ended) return reject(ended);
        pending.add(reject);
        holdWhileBusy();
        work(service)
          .then(resolve, reject)
          .finally(() => {
            pending.delete(reject);
            holdWhileBusy();
          });
      }),
    close: () => end('The agent was closed. Load it again.'),
  };
}

const library = libraryOn(connect);

/** Trains a run up to `settings.steps`, saving it in the folder `run` after every step. */
export const train: Library<string>['train'] = library.train;
/** Evaluates a checkpoint on one split. */
export const evaluate: Library<string>['evaluate'] = library.evaluate;
/** Loads a checkpoint to give messages and tools to. */
export const loadAgent: Library<string>['loadAgent'] = library.loadAgent;
