/** The preset for a user's file, where she names none. */
import type { RunConfig } from '../core/config';
import { jsonAt } from '../core/json';
import { nodeServerAccess } from '../platform/node/server-access';
import { OWN_PRESET, PRESETS, TOOLS_PRESET } from '../settings/presets';
import { resolveConfig } from '../settings/resolve';
import { printable } from './printable';

/**
 * `own` imitates the file's solutions, so a file with none starts from `tools`. A command that needs no warm start can
 * run such a file under `own` if it lists its tasks, and must then keep that preset, whose model its users rely on.
 * `given` are her settings. If they speak of the warm start, she has chosen for herself.
 */
export async function presetForFile(
  env: RunConfig['env'],
  given: readonly (object | undefined)[],
  { forTraining, trust }: { forTraining: boolean; trust?: boolean },
  tell: (note: string) => void = console.error,
): Promise<string> {
  const sets = (name: string): boolean => given.some((layer) => layer && jsonAt(layer, name) !== undefined);
  if (sets('warmStart')) return OWN_PRESET;
  const { outlineOf } = await import('../envs/own/peek');
  const outline = await outlineOf(resolveConfig([PRESETS[OWN_PRESET], ...given, { env }]), nodeServerAccess(trust));
  if (!outline || outline.functions.includes('solve')) return OWN_PRESET;
  const say = (text: string): void => tell(printable(`${env.file} has no solve, so ${text}`));
  if (forTraining || !outline.hasTasks) {
    const model = sets('model') ? '' : `${PRESETS[TOOLS_PRESET].model}, with `;
    say(`the settings start from the preset ${TOOLS_PRESET}: ${model}no warm start.`);
    return TOOLS_PRESET;
  }
  if (!sets('model'))
    say(
      `train and check start from the preset ${TOOLS_PRESET}. This command uses ${OWN_PRESET}, with another model, unless you add --preset ${TOOLS_PRESET}.`,
    );
  return OWN_PRESET;
}
