import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { RunConfig } from '../core/config';
import { InputError, messageOf, NO_SPACE } from '../core/errors';
import { folderHome } from '../platform/node/run-home';
import { type RunHome, startRun } from '../run/start';
import { folderStore } from '../store/node/folder-store';
import { TENSORBOARD, withTensorBoard } from '../watch/tensorboard';
import { type Command, interruption } from './command';
import { COMMON_FLAGS, configFrom } from './flags';
import type { Output } from './output';
import { asWord } from './printable';

/** A run that has TensorBoard's folder keeps it up to date, whether or not a resume asks for that. */
function homeFor(output: Output, tensorboard = false): RunHome<string> {
  const warn = (step: number, message: string): void =>
    output.show({ event: 'warning', step, code: 'tensorboard', message });
  return {
    ...folderHome,
    async find(run) {
      const store = await folderHome.find(run);
      const copied = tensorboard || existsSync(join(run, TENSORBOARD));
      return store && copied ? withTensorBoard(store, run, warn) : store;
    },
  };
}

export const train: Command = {
  usage: 'train --out DIR [--steps N] [--resume] [--episodes] [--tensorboard]',
  summary: 'Train, with a checkpoint in DIR after every step.',
  flags: [...COMMON_FLAGS, 'out', 'steps', 'resume', 'episodes', 'tensorboard'],
  async run({ flags, output, platform }) {
    if (!flags.out) throw new InputError('Name a folder for the run with --out DIR.');
    const { out } = flags;
    const request = {
      run: out,
      resume: flags.resume,
      async configure(stored?: RunConfig): Promise<RunConfig> {
        if (stored) output.recall(await folderStore(out).outline());
        return configFrom(flags, stored, { forTraining: true });
      },
      refusal: `${flags.out} already holds a run. Add --resume to go on with it, or name another folder.`,
    };
    try {
      await startRun(homeFor(output, flags.tensorboard), request, {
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
        `${messageOf(error)} Add --resume to go on. To take the agent elsewhere: rehearse export --run ${asWord(out)} --format peft --out DIR`,
      );
    }
  },
};
