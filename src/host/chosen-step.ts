import { InputError } from '../core/errors';
import type { RunStore } from '../core/run-store';
import { bestStepIn } from '../train/held-out';

export type StepChoice = number | 'best' | 'last';

export async function chosenStep(store: Pick<RunStore, 'outline' | 'steps'>, step: StepChoice): Promise<number> {
  if (typeof step === 'number') return step;
  const found = step === 'best' ? bestStepIn(await store.outline()) : (await store.steps()).at(-1);
  if (found !== undefined) return found;
  throw new InputError(
    step === 'best'
      ? 'This run was never evaluated on dev, so it has no best step. Name a step.'
      : 'This run has no checkpoint yet. Train it first.',
  );
}
