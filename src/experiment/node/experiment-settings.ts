/** One run's whole settings, from the layers that an experiment gives it. */
import { dirname, resolve } from 'node:path';
import type { RunConfig } from '../../core/config';
import { InputError } from '../../core/errors';
import { ownEnvironmentIn } from '../../platform/node/own-file';
import { withWholePaths } from '../../platform/node/whole-paths';
import {
  DEFAULT_PRESET,
  OWN_PRESET,
  presetSettings,
  settingsWithoutPreset,
  TOOLS_PRESET,
} from '../../settings/presets';
import { changedSettings, resolveConfig } from '../../settings/resolve';

type Layer = object | undefined;

export interface Layers {
  /** The experiment's file, and what it sets, from weakest to strongest. */
  file: string;
  written: readonly Layer[];
  /** The command line's, which are stronger still. */
  overrides: readonly object[];
  trust?: boolean;
}

export interface PresetChoice {
  /** The preset that `train` would choose for this file of the user's, beside the settings `given`. */
  presetForFile(env: RunConfig['env'], given: readonly Layer[]): Promise<string>;
  tell(note: string): void;
}

export interface Built {
  /** What `config` was built on, unless its environment has no preset. */
  preset?: string;
  config: RunConfig;
}

async function configOn(base: object, { file, written: layers, overrides, trust }: Layers): Promise<RunConfig> {
  if ([...layers, ...overrides].some((layer) => layer && 'seed' in layer))
    throw new InputError(
      'The setting "seed" would be ignored. List the seeds under "seeds" in the experiment\'s file.',
    );
  const written = withWholePaths(resolveConfig([base, ...layers]), dirname(file), '@');
  const beside = { env: { file: written.env.file && resolve(dirname(file), written.env.file) } };
  const named = withWholePaths(resolveConfig([written, beside, ...overrides]), '.', '@');
  // It is read once, so that all runs have the same text even if the file is edited meanwhile.
  return resolveConfig([named, { env: await ownEnvironmentIn(named.env, trust) }]);
}

export async function builtOn(preset: string, layers: Layers): Promise<Built> {
  return { preset, config: await configOn(presetSettings(preset), layers) };
}

/**
 * The default preset's model can read no other job, so a user's file or server starts from what `train` would choose. The
 * first release always took the default, which therefore stays if she names a model, and for a run that it has `begun`.
 */
export async function builtWithoutPreset(
  layers: Layers,
  { presetForFile, tell }: PresetChoice,
  begun?: RunConfig,
): Promise<Built> {
  const usual = await builtOn(DEFAULT_PRESET, layers);
  const { env } = usual.config;
  const outside = settingsWithoutPreset(env);
  if (!outside && env.file === undefined) return usual;
  const given = [...layers.written, ...layers.overrides];
  if (given.some((layer) => layer && 'model' in layer)) {
    tell(
      `${layers.file} names a model and no preset, so the other settings are those of ${DEFAULT_PRESET}, which suit a tiny model. For a real one, add "preset": "${OWN_PRESET}" or "${TOOLS_PRESET}".`,
    );
    return usual;
  }
  const implied = outside
    ? { config: await configOn(outside, layers) }
    : await builtOn(await presetForFile(env, given), layers);
  const distance = ({ config }: Built): number => (begun ? changedSettings(config, begun).length : 0);
  return distance(usual) < distance(implied) ? usual : implied;
}
