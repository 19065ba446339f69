/** `rehearse/browser`. The work is done in workers, which all run one file that holds all their code. */
import { Connection } from '../platform/browser/connection';
import { libraryOn } from './client';
import type { Access, Channel, Report, Reported, ServiceApi } from './protocol';
import type { Library } from './types';

export type * from './types';
export type { Access };

/** Apart from `new Worker`, so that the app's bundler copies the file and does not build it again. */
const WORKER = new URL('./browser-worker.js', import.meta.url);

/** The address of each file of the bundled models, by its path below `public`. The build puts it before this code. */
declare const BUNDLED_FILES: Record<string, string>;

let access: Access = {};

/** For the calls that follow. It stays in memory, and no run has it. */
export function setAccess(given: Access): void {
  access = { ...given };
}

function connect(hear: (event: Reported) => void): Channel<File> {
  const worker = new Worker(WORKER, { type: 'module', name: 'rehearse' });
  worker.addEventListener('message', ({ data }: MessageEvent<Partial<Report>>) => data.reported && hear(data.reported));
  const connection = new Connection<{ admit(access: Access, bundledFiles: Record<string, string>): void }>(
    worker,
    (cause) => `Rehearse's worker died: ${cause}.`,
  );
  // Messages keep their order, and a dead worker fails the next call too.
  connection.call((remote) => remote.admit(access, BUNDLED_FILES)).catch(() => {});
  return {
    call: (work) => connection.call((remote) => work(remote as unknown as ServiceApi<File>)),
    close: () => connection.close(new Error('The agent was closed. Load it again.')),
  };
}

const library = libraryOn(connect);

/** Trains a run up to `settings.steps`, saving it in this site's IndexedDB under the name `run` after every step. */
export const train: Library<File>['train'] = library.train;
/** Evaluates a checkpoint on one split. */
export const evaluate: Library<File>['evaluate'] = library.evaluate;
/** Loads a checkpoint to give messages and tools to. */
export const loadAgent: Library<File>['loadAgent'] = library.loadAgent;
