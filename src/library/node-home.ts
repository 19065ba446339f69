/** How `rehearse/node` finds runs, files and data. */
import { InputError } from '../core/errors';
import { rememberAddresses } from '../platform/node/given-addresses';
import { namedEnvironment } from '../platform/node/own-file';
import { nodePlatform } from '../platform/node/platform';
import { folderHome } from '../platform/node/run-home';
import { checkDataGiven } from '../settings/data-needs';
import type { Home } from './service';

/** `program` is a file of the built command line. */
export const nodeHome = (program: URL): Home<string> => ({
  platform: nodePlatform(program),
  trustedPlatform: () => nodePlatform(program, { trust: true }),
  rememberAddresses,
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
});
