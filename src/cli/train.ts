import type { RunConfig } from '../core/config';
import { InputError, messageOf, NO_SPACE } from '../core/errors';
import { folderHome } from '../platform/node/run-home';
import { startRun } from '../run/start';
import { type Command, interruption } from './command';
import { COMMON_FLAGS, configFrom } from './flags';

export const train: Command = {
  usage: 'train --out DIR [--steps N] [--resume] [--episodes]',
  summary: 'Train, with a checkpoint in DIR after every step.',
  flags: [...COMMON_FLAGS, 'out', 'steps', 'resume', 'episodes'],
  async run({ flags, output, platform }) {
    if (!flags.out) throw new InputError('Name a folder for the run with --out DIR.');
    const request = {
      run: flags.out,
      resume: flags.resume,
      configure: (stored?: RunConfig): Promise<RunConfig> => configFrom(flags, stored, { forTraining: true }),
      refusal: `${flags.out} already holds a run. Add --resume to go on with it, or name another folder.`,
    };
    try {
      await startRun(folderHome, request, {
        platform,
        emit: output.show,
        // Until training begins there is nothing to let go of, so Ctrl-C may end the process at once.
        get signal(): AbortSignal {
          return interruption();
        },
      });
    } catch (error) {
      if (!messageOf(error).includes(NO_SPACE)) throw error;
      throw new InputError(
        `${messageOf(error)} Add --resume to go on. To take the agent elsewhere: rehearse export --run ${flags.out} --format peft --out DIR`,
      );
    }
  },
};
