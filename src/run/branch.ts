/** What a branch may be. The page and the command line both ask here, and then copy the parent with `copyRun`. */
import type { RunConfig } from '../core/config';
import { InputError } from '../core/errors';
import { checkBeforeUsing } from '../core/finite';
import type { RunHeader, RunStore } from '../core/run-store';
import { METHODS } from '../rl/registry';
import { checkCombination } from '../settings/combinations';
import { changedSettings } from '../settings/resolve';

/** What a method's checkpoints hold beside the policy: a critic, or a state of the method's own. */
function extrasOf({ method }: RunConfig): string {
  const { needs, state } = METHODS[method];
  return JSON.stringify([needs === 'values', state?.initial]);
}

/** The header of a run that goes on with `config` from the parent's checkpoint of `step`. It throws if none could. */
export async function branchHeader(
  { store, header }: { store: RunStore; header: RunHeader },
  step: number,
  config: RunConfig,
): Promise<RunHeader> {
  const parent = header.config;
  const fixed =
    changedSettings(parent, config).find(({ fixedInBranch }) => fixedInBranch)?.path ??
    (parent.env.source === config.env.source ? undefined : 'the environment’s code');
  if (fixed) throw new InputError(`A branch cannot change ${fixed}. Start a new run for that.`);
  if (extrasOf(config) !== extrasOf(parent))
    throw new InputError(
      `A branch cannot go from ${parent.method} to ${config.method}, whose checkpoints hold other things. Start a new run for that.`,
    );
  if (config.steps < step)
    throw new InputError(`A branch from step ${step} cannot stop at step ${config.steps}. Raise steps.`);
  checkCombination(config);
  checkBeforeUsing(await store.checkpoint(step));
  // A branch may have another teacher, which it records when it is first trained.
  return { ...header, config, teacherSha256: undefined };
}
