/** The process that works for `rehearse/node`. */

import type { ChildProcess } from 'node:child_process';
import { expose } from 'comlink';
import { takesData, wantedData } from '../core/dataset';
import { InputError } from '../core/errors';
import { datasetFor } from '../platform/node/files';
import { nodePlatform } from '../platform/node/platform';
import { folderStore, lockFolder } from '../platform/node/runs';
import { withWholePaths } from '../platform/node/whole-paths';
import { ipcEndpoint } from './ipc';
import type { Report } from './protocol';
import { type Home, service } from './service';

/** Paths are stored whole, so that a run resumes from any folder. */

const home: Home<string> = {
  platform: nodePlatform(new URL('../node/cli.js', import.meta.url)),
  lock: lockFolder,
  async find(run) {
    const store = folderStore(run);
    return (await store.steps()).length > 0 ? store : undefined;
  },
  async read(given, data = given.data) {
    if (!Array.isArray(data) || !data.every((path) => typeof path === 'string'))
      throw new InputError('Under Node, the option data is a list of paths.');
    if (takesData({ ...given, data }) && data.length === 0)
      throw new InputError(`No data was given. Name a file of ${wantedData(given)} in the option data.`);
    const config = withWholePaths({ ...given, data });
    return { config, dataset: await datasetFor(config), create: async (run) => folderStore(run) };
  },
};

const parent = ipcEndpoint(process as unknown as ChildProcess);
process.on('disconnect', () => process.exit());
// Ctrl-C reaches the whole process group, and what it means is for the caller to say.
process.on('SIGINT', () => {});
expose(
  service(home, (reported) => parent.postMessage({ reported } satisfies Report)),
  parent,
);
