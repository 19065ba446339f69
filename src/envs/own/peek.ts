/** Which parts a user's file has, for choices that come before the run. */
import { ownSource, type RunConfig } from '../../core/config';
import { isInputError } from '../../core/errors';
import type { ServerAccess } from '../../core/outside';
import { Guest } from './guest';
import { type Outline, readOutline } from './outline';

/** It runs only the file's top level. A file that does not load gives no outline: whatever uses it next says why. */
export async function outlineOf({ env, rollout }: RunConfig, access?: ServerAccess): Promise<Outline | undefined> {
  try {
    const guest = await Guest.load(ownSource(env), access, rollout.timeoutSeconds);
    return await guest.ask({ method: 'load', part: 'the file', read: readOutline });
  } catch (error) {
    if (isInputError(error)) return undefined;
    throw error;
  }
}
