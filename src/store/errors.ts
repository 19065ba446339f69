/** What storage says when it cannot go on. */
import { InputError, messageOf, NO_SPACE } from '../core/errors';

export function damaged(place: string, cause: string): InputError {
  return new InputError(`${place} is damaged: ${cause}. Restore it from a copy, or start a new run.`);
}

export function tooNew(place: string): InputError {
  return new InputError(`${place} was saved by a newer version of Rehearse. Update Rehearse to open it.`);
}

/** Node's code for a system error, as in `ENOENT`, or a browser's name for it, as in `QuotaExceededError`. */
export function codeOf(error: unknown): string | undefined {
  if (!(error instanceof Error)) return undefined;
  return 'code' in error && typeof error.code === 'string' ? error.code : error.name;
}

export function writeFailed(place: string, error: unknown): InputError {
  const full = ['ENOSPC', 'EDQUOT', 'QuotaExceededError'].includes(codeOf(error) ?? '');
  const advice = full
    ? `${NO_SPACE}. What was saved before is intact: free some space, then try again.`
    : `${messageOf(error)}. What was saved before is intact: check that it can be written to, then try again.`;
  return new InputError(`Could not save ${place}: ${advice}`, { cause: error });
}
