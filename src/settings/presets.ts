/** Named starting points for a run's settings. Each environment's descriptor has its own. */
import type { RunConfig } from '../core/config';
import { InputError } from '../core/errors';
import type { Descriptor, Preset, PresetSettings } from '../envs/descriptor';
import { descriptorOf, ENVIRONMENTS } from '../envs/list';
import type { Settings } from './schema';

const withName = (settings: PresetSettings, name: string): Settings => ({
  ...settings,
  env: { name, ...settings.env },
});

/** Each preset with its words for the page, and with its environment. */
export const JOBS: Record<string, Preset & { environment: Descriptor }> = Object.fromEntries(
  ENVIRONMENTS.flatMap((environment) =>
    Object.entries(environment.presets).map(([name, preset]) => [name, { ...preset, environment }]),
  ),
);

export const PRESETS: Record<string, Settings> = Object.fromEntries(
  Object.entries(JOBS).map(([name, { settings, environment }]) => [name, withName(settings, environment.name)]),
);

export const DEFAULT_PRESET = 'assistant';
/** For an environment that the user brings, as a file or as a server. */
export const OWN_PRESET = 'own';
/** For her file, if it has no solutions to imitate. */
export const TOOLS_PRESET = 'tools';

/** A warning, if the model is one that an environment of the user's own is lost on. */
export function cannotReadOwnText(model: string): string | undefined {
  if (!model.startsWith('bundled:')) return undefined;
  return `${model} knows only the words of its own demo, and cannot read your text. Choose a hub model, such as ${PRESETS[OWN_PRESET].model}.`;
}

export function presetSettings(name: string = DEFAULT_PRESET): Settings {
  if (Object.hasOwn(PRESETS, name)) return PRESETS[name];
  throw new InputError(`There is no preset "${name}". Choose from: ${Object.keys(PRESETS).join(', ')}.`);
}

/** Where the settings start from, in an environment that has no preset. */
export function settingsWithoutPreset(env: RunConfig['env']): Settings | undefined {
  const { settings } = descriptorOf(env);
  return settings && withName(settings, env.name);
}

/** The preset that these settings are closest to. */
export function presetOf({ env, method, model, warmStart }: RunConfig): string {
  const all = Object.keys(descriptorOf(env).presets);
  const alike = all.filter((name) => (PRESETS[name].warmStart?.deployments ?? 'same') === warmStart.deployments);
  const names = alike.length > 0 ? alike : all;
  const sharing = (setting: 'method' | 'model', value: string): string | undefined =>
    names.find((name) => PRESETS[name][setting] === value);
  return sharing('method', method) ?? sharing('model', model) ?? names[0] ?? OWN_PRESET;
}
