/** Under Node a run is a folder, and its data are paths. */
import { descriptorOf } from '../../envs/list';
import type { RunHome } from '../../run/start';
import { folderStore } from '../../store/node/folder-store';
import { lockFolder } from '../../store/node/lock-folder';
import { datasetFor } from './files';
import { ownEnvironmentIn } from './own-file';
import { withWholePaths } from './whole-paths';

export const folderHome: RunHome<string> = {
  lock: lockFolder,
  // Checkpoints may lie there without a header, as after an import that was cut short.
  find: async (run) => folderStore(run),
  async read(given, data = given.data, saved?) {
    const isUnread = descriptorOf(given.env).origin === 'file' && given.env.source === undefined;
    const env = { ...given.env, ...(isUnread && (await ownEnvironmentIn(given.env))) };
    const config = withWholePaths({ ...given, data, env });
    const dataset = await datasetFor(config, saved === undefined ? undefined : folderStore(saved));
    return { config, dataset, create: async (run) => folderStore(run) };
  },
};
