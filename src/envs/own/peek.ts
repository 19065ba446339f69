/** Which parts a user's file has, for choices that come before the run. */
import { ownSource, type RunConfig } from '../../core/config';
import { isInputError } from '../../core/errors';
import { Guest } from './guest';
import { type Outline, readOutline } from './outline';

/** The file's outline, if it has no `solve`. A file that does not load gives none: whatever uses it next says why. */
export async function outlineIfUnsolved(env: RunConfig['env']): Promise<Outline | undefined> {
  try {
    const guest = await Guest.load(ownSource(env));
    const outline = await guest.ask({ method: 'load', part: 'the file', read: readOutline });
    return outline.functions.includes('solve') ? undefined : outline;
  } catch (error) {
    if (isInputError(error)) return undefined;
    throw error;
  }
}
