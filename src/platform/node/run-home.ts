/** Under Node a run is a folder, and its data are paths. */
import { existsSync } from 'node:fs';
import { rmdir } from 'node:fs/promises';
import type { RunHome } from '../../run/start';
import { folderStore } from '../../store/node/folder-store';
import { lockFolder } from '../../store/node/lock-folder';
import { datasetFor } from './files';
import { withWholePaths } from './whole-paths';

export const folderHome: RunHome<string> = {
  async lock(run) {
    const existed = existsSync(run);
    const unlock = await lockFolder(run);
    return async () => {
      await unlock();
      // This succeeds only if nothing was stored, as when the model is refused.
      if (!existed) await rmdir(run).catch(() => {});
    };
  },
  // Checkpoints may lie there without a header, as after an import that was cut short.
  find: async (run) => folderStore(run),
  async read(given, data = given.data, saved?) {
    const config = withWholePaths({ ...given, data });
    const dataset = await datasetFor(config, saved === undefined ? undefined : folderStore(saved));
    return { config, dataset, create: async (run) => folderStore(run) };
  },
};
