/** A run's settings as a link or a form holds them: a preset, and what differs from it, as text by path. */
import type { RunConfig } from '../core/config';
import { listSettings, parseAssignment, resolveConfig, settingAt } from '../core/settings';
import { presetSettings } from './presets';

export interface Plan {
  preset: string;
  settings: Record<string, string>;
}

const PRESET_OF: Record<RunConfig['env']['name'], string> = {
  assistant: 'assistant',
  encyclopedia: 'search',
  search: 'search-qa',
};

/** A blank setting is left as it is in `base`. */
export function withSettings(base: object, settings: Plan['settings']): RunConfig {
  const given = Object.entries(settings).filter(([, text]) => text.trim() !== '');
  return resolveConfig([base, ...given.map(([path, text]) => parseAssignment(`${path}=${text}`))]);
}

export function configOf({ preset, settings }: Plan): RunConfig {
  return withSettings(presetSettings(preset), settings);
}

/** Each setting that has a value, but for the data files, which are no text. */
export function settingsOf(config: RunConfig): Plan['settings'] {
  const values = listSettings().map(({ path }) => [path, settingAt(config, path)] as const);
  return Object.fromEntries(
    values.flatMap(([path, value]) => (path === 'data' || value === undefined ? [] : [[path, String(value)]])),
  );
}

export function planOf(config: RunConfig): Plan {
  const preset = config.method === 'sage' ? 'skills' : PRESET_OF[config.env.name];
  const usual = settingsOf(configOf({ preset, settings: {} }));
  const settings = Object.entries(settingsOf(config)).filter(([path, text]) => usual[path] !== text);
  return { preset, settings: Object.fromEntries(settings) };
}
