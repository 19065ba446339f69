import { InputError, messageOf, NO_SPACE } from '../core/errors';
import { datasetFor } from '../platform/node/files';
import { folderStore, lockFolder } from '../platform/node/runs';
import { type Command, interruption } from './command';
import { COMMON_FLAGS, configFrom } from './flags';

export const train: Command = {
  usage: 'train --out DIR [--steps N] [--resume] [--episodes]',
  summary: 'Train, with a checkpoint in DIR after every step.',
  flags: [...COMMON_FLAGS, 'out', 'steps', 'resume', 'episodes'],
  async run({ flags, output, platform }) {
    if (!flags.out) throw new InputError('Name a folder for the run with --out DIR.');
    const store = folderStore(flags.out);
    const config = await configFrom(flags, flags.resume ? (await store.header())?.config : undefined);
    const dataset = await datasetFor(config);
    const { runTraining } = await import('../run/jobs'); // tfjs takes a while to load
    const unlock = await lockFolder(flags.out);
    try {
      if (!flags.resume && (await store.steps()).length > 0) {
        throw new InputError(
          `${flags.out} already holds a run. Add --resume to go on with it, or name another folder.`,
        );
      }
      await runTraining({ config, dataset, platform, signal: interruption(), emit: output.show }, store);
    } catch (error) {
      if (!messageOf(error).includes(NO_SPACE)) throw error;
      throw new InputError(
        `${messageOf(error)} Add --resume to go on. To take the agent elsewhere: rehearse export --run ${flags.out} --format peft --out DIR`,
      );
    } finally {
      await unlock();
    }
  },
};
