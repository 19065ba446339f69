/** The process that works for `rehearse/node`. */

import type { ChildProcess } from 'node:child_process';
import { expose } from 'comlink';
import { InputError } from '../core/errors';
import { namedEnvironment } from '../platform/node/own-file';
import { nodePlatform } from '../platform/node/platform';
import { folderHome } from '../platform/node/run-home';
import { checkDataGiven } from '../settings/data-needs';
import { ipcEndpoint } from './ipc';
import type { Report } from './protocol';
import { type Home, service } from './service';

const home: Home<string> = {
  platform: nodePlatform(new URL('../node/cli.js', import.meta.url)),
  lock: folderHome.lock,
  // A run that never reached a checkpoint is started afresh.
  async find(run) {
    const store = await folderHome.find(run);
    return store && (await store.steps()).length > 0 ? store : undefined;
  },
  readEnvironment: namedEnvironment,
  async read(given, data = given.data) {
    if (!Array.isArray(data) || !data.every((path) => typeof path === 'string'))
      throw new InputError('Under Node, the option data is a list of paths.');
    checkDataGiven({ ...given, data }, (wanted) => `Name a file of ${wanted} in the option data.`);
    return folderHome.read(given, data);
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
