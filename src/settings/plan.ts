/** A run's settings as a link or a form holds them: a preset, and what differs from it, as text by path. */
import type { RunConfig } from '../core/config';
import { InputError, messageOf } from '../core/errors';
import { jsonAt } from '../core/json';
import { descriptorOf } from '../envs/list';
import { checkCombination } from './combinations';
import { presetOf, presetSettings } from './presets';
import { listSettings, parseAssignment, resolveConfig, unknownSetting } from './resolve';

export interface Plan {
  preset: string;
  settings: Record<string, string>;
  /** The text of the user's own environment. A link never holds it. */
  source?: string;
}

/** A blank setting is left as it is in `base`. */
export function withSettings(base: object, settings: Plan['settings']): RunConfig {
  const given = Object.entries(settings).filter(([, text]) => text.trim() !== '');
  // The page says what a plan will fetch by looking its settings up, so each must go by its exact path.
  const paths = new Set(listSettings().map(({ path }) => path));
  const unknown = given.find(([path]) => !paths.has(path));
  if (unknown) throw new InputError(unknownSetting(unknown[0]));
  return resolveConfig([base, ...given.map(([path, text]) => parseAssignment(`${path}=${text}`))]);
}

export function configOf({ preset, settings, source }: Plan): RunConfig {
  const config = withSettings(presetSettings(preset), settings);
  return descriptorOf(config.env).origin === 'file' ? resolveConfig([config, { env: { source } }]) : config;
}

/** Each setting that has a value, but for the data files, which are no text. */
export function settingsOf(config: RunConfig): Plan['settings'] {
  const values = listSettings().map(({ path }) => [path, jsonAt(config, path)] as const);
  return Object.fromEntries(
    values.flatMap(([path, value]) => (path === 'data' || value === undefined ? [] : [[path, String(value)]])),
  );
}

export interface Problems {
  /** Why each refused value is refused, by its setting's path. */
  settings: Map<string, string>;
  /** Why values that are each accepted cannot go together. */
  combination?: string;
}

function refusalOf(check: () => unknown): string | undefined {
  try {
    check();
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}

export function problemsOf(plan: Plan): Problems {
  const combination = refusalOf(() => checkCombination(configOf(plan)));
  const settings = new Map<string, string>();
  for (const [path, text] of combination ? Object.entries(plan.settings) : []) {
    const refusal = refusalOf(() => configOf({ ...plan, settings: { [path]: text } }));
    if (refusal) settings.set(path, refusal);
  }
  return settings.size > 0 ? { settings } : { settings, combination };
}

/** Whether `wanted` asks for the settings that `plan` has, however each value is written. */
export function asksFor(wanted: Plan, plan: Plan): boolean {
  try {
    const [asked, given] = [wanted, plan].map((each) => settingsOf(configOf(each)));
    // A run pins the commit of its model, where the plan that it came from named a branch or nothing.
    const pinned = /^[0-9a-f]{40}$/.test(given.revision ?? '') && !/^[0-9a-f]{40}$/.test(asked.revision ?? '');
    return Object.keys({ ...asked, ...given }).every(
      (path) => asked[path] === given[path] || (path === 'revision' && pinned),
    );
  } catch {
    return false;
  }
}

export function planOf(config: RunConfig): Plan {
  const preset = presetOf(config);
  const usual = settingsOf(configOf({ preset, settings: {} }));
  const settings = Object.entries(settingsOf(config)).filter(
    ([path, text]) => usual[path] !== text && path !== 'env.file',
  );
  const { source } = config.env;
  return { preset, settings: Object.fromEntries(settings), ...(source !== undefined && { source }) };
}
