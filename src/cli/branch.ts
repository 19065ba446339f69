import { realpath } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { InputError } from '../core/errors';
import { jsonAt } from '../core/json';
import type { RunHeader } from '../core/run-store';
import { withWholePaths } from '../platform/node/whole-paths';
import { branchHeader } from '../run/branch';
import { chosenStep } from '../run/chosen-step';
import { changedSettings } from '../settings/resolve';
import { copyRun } from '../store/copy-run';
import { folderStore } from '../store/node/folder-store';
import { type Command, interruption, openRun } from './command';
import { COMMON_FLAGS, configFrom, stepChoice } from './flags';
import { fillNewFolder } from './new-folder';
import { asWord } from './printable';

/** `path` need not exist yet, and links are followed. */
async function liesIn(path: string, folder: string): Promise<boolean> {
  const [real, top] = await Promise.all([realpath(path).catch(() => path), realpath(folder)]);
  return real === top || (dirname(real) !== real && liesIn(dirname(real), top));
}

export const branch: Command = {
  usage: 'branch --run DIR [--step N|best] --out DIR [--steps N]',
  summary: 'Make a new run from a checkpoint, with the settings that you change. Train it with train --resume.',
  flags: [...COMMON_FLAGS, 'run', 'step', 'out', 'steps'],
  async run({ flags, output }) {
    const { run, out } = flags;
    if (!run) throw new InputError('Name the run to branch from with --run DIR.');
    if (!out) throw new InputError('Name a folder for the branch with --out DIR.');
    const { store, config: stored } = await openRun(run);
    if (await liesIn(resolve(out), run))
      throw new InputError(`A branch never changes its parent, so it cannot be put in ${run}. Name another folder.`);
    const step = await chosenStep(store, stepChoice('step', flags.step));
    const [before, config] = [withWholePaths(stored), await configFrom(flags, stored)];
    const parent = { store, header: { ...((await store.header()) as RunHeader), config: before } };
    const header = await branchHeader(parent, step, config);
    // A resume could not correct it.
    if (config.teacher.run !== undefined && config.teacher.run !== before.teacher.run)
      await openRun(config.teacher.run);
    const signal = interruption();
    await fillNewFolder(out, signal, async (_sink, folder) => {
      const made = folderStore(folder);
      await copyRun(store, made, step);
      await made.setHeader(header);
      signal.throwIfAborted();
    });
    const changes = changedSettings(before, config).map(({ path }) => [path, jsonAt(config, path)] as const);
    const settings = changes.map(([path, value]) => `${path}=${JSON.stringify(value)}`).join(', ');
    output.print(
      { event: 'branch', run, step, out, changes: Object.fromEntries(changes) },
      `${out} is a branch of ${run} at step ${step}, with ${settings || 'the same settings'}.\n` +
        `To train it: rehearse train --out ${asWord(out)} --resume${config.steps === step ? ' --steps N' : ''}${flags.trust ? ' --trust' : ''}`,
    );
  },
};
