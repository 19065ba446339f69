/** One weight that is not finite spoils all that follow from it, so a checkpoint with one is never saved or used. */
import { InputError } from './errors';
import type { Checkpoint } from './run-store';

function allFinite({ learner: { weights, firstMoments, secondMoments } }: Checkpoint): boolean {
  return [weights, firstMoments, secondMoments].every((values) => values.every(Number.isFinite));
}

export function checkBeforeSaving(checkpoint: Checkpoint, remedy: string): void {
  if (!allFinite(checkpoint))
    throw new InputError(`Step ${checkpoint.step} made a number that is not finite, so it was not saved. ${remedy}`);
}

/** A run that holds such a checkpoint still opens, and its other steps can be used. */
export function checkBeforeUsing(checkpoint: Checkpoint): Checkpoint {
  if (allFinite(checkpoint)) return checkpoint;
  throw new InputError(
    `The checkpoint of step ${checkpoint.step} holds a number that is not finite. Use an earlier step, or start a new run.`,
  );
}
