import { InputError } from '../core/errors';
import { checkBeforeUsing } from '../core/finite';
import type { Checkpoint, RunStore } from '../core/run-store';
import { bestStepIn } from '../train/held-out';

export type StepChoice = number | 'best' | 'last';

type Steps = Pick<RunStore, 'outline' | 'steps'>;

export async function bestKeptStep(store: Steps): Promise<number | undefined> {
  return bestStepIn(await store.outline(), await store.steps());
}

export async function chosenStep(store: Steps, step: StepChoice): Promise<number> {
  if (typeof step === 'number') return step;
  const found = step === 'best' ? await bestKeptStep(store) : (await store.steps()).at(-1);
  if (found !== undefined) return found;
  throw new InputError(
    step === 'best'
      ? 'This run was never evaluated on dev, so it has no best step. Name a step.'
      : 'This run has no checkpoint yet. Train it first.',
  );
}

export async function chosenCheckpoint(
  store: Steps & Pick<RunStore, 'checkpoint'>,
  step: StepChoice,
): Promise<Checkpoint> {
  return checkBeforeUsing(await store.checkpoint(await chosenStep(store, step)));
}
