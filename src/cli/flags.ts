import { parseArgs } from 'node:util';
import type { RunConfig } from '../core/config';
import { InputError, messageOf } from '../core/errors';
import { isJsonObject, type JsonObject, parseJsonFile } from '../core/json';
import { readUserText } from '../platform/node/files';
import { rememberAddresses } from '../platform/node/given-addresses';
import { ownEnvironmentIn } from '../platform/node/own-file';
import { withWholePaths } from '../platform/node/whole-paths';
import type { StepChoice } from '../run/chosen-step';
import { cannotReadOwnText, presetSettings, settingsWithoutPreset } from '../settings/presets';
import { parseAssignment, resolveConfig } from '../settings/resolve';
import { checkSamePreset } from '../settings/resume';
import type { Settings } from '../settings/schema';
import { presetForFile } from './own-preset';
import { readTaskIds } from './task-ids';

const OPTIONS = {
  preset: { type: 'string' },
  config: { type: 'string' },
  set: { type: 'string', multiple: true },
  model: { type: 'string' },
  data: { type: 'string', multiple: true },
  seed: { type: 'string' },
  backend: { type: 'string' },
  workers: { type: 'string' },
  json: { type: 'boolean' },
  help: { type: 'boolean', short: 'h' },
  out: { type: 'string' },
  steps: { type: 'string' },
  resume: { type: 'boolean' },
  tensorboard: { type: 'boolean' },
  run: { type: 'string' },
  step: { type: 'string' },
  against: { type: 'string' },
  'against-step': { type: 'string' },
  samples: { type: 'string' },
  split: { type: 'string' },
  task: { type: 'string' },
  fresh: { type: 'boolean' },
  'follow-up': { type: 'boolean' },
  jobs: { type: 'string' },
  count: { type: 'string' },
  env: { type: 'string' },
  'task-ids': { type: 'string' },
  endpoint: { type: 'boolean' },
  format: { type: 'string' },
  precision: { type: 'string' },
  adapter: { type: 'string' },
  port: { type: 'string' },
  host: { type: 'string' },
  origin: { type: 'string', multiple: true },
  connections: { type: 'string' },
  idle: { type: 'string' },
  columns: { type: 'string' },
  dump: { type: 'boolean' },
  trial: { type: 'boolean' },
  trust: { type: 'boolean' },
  episodes: { type: 'boolean' },
} as const;

type Parsed = ReturnType<typeof parseArgs<{ options: typeof OPTIONS; allowPositionals: true }>>;
export type Flags = Parsed['values'];
export type FlagName = keyof typeof OPTIONS;

export const COMMON_FLAGS: FlagName[] = [
  'preset',
  'config',
  'set',
  'model',
  'env',
  'trust',
  'task-ids',
  'data',
  'seed',
  'backend',
  'workers',
  'json',
];

export function parseFlags(args: string[]): Parsed {
  try {
    return parseArgs({ args, options: OPTIONS, allowPositionals: true });
  } catch (error) {
    throw new InputError(`${messageOf(error).split(/\.\s/)[0]}. See \`rehearse --help\`.`);
  }
}

export function wholeNumber(flag: string, text: string): number {
  if (!/^\d+$/.test(text)) throw new InputError(`--${flag} takes a whole number from 0, not "${text}".`);
  return Number(text);
}

export function stepChoice(flag: string, text = 'last'): StepChoice {
  return text === 'best' || text === 'last' ? text : wholeNumber(flag, text);
}

async function readConfigFile(path: string): Promise<JsonObject> {
  const settings = parseJsonFile(await readUserText(path), path);
  if (!isJsonObject(settings)) throw new InputError(`${path} must hold one object of settings, such as {"steps": 10}.`);
  resolveConfig([presetSettings(), settings], path);
  return settings;
}

/** `--env` with an address names an OpenEnv server or, beside `--task-ids`, AppWorld's. */
async function serverIn({ env, 'task-ids': folder }: Flags): Promise<Settings['env']> {
  const url = env !== undefined && /^(http|ws)s?:\/\//i.test(env) ? env : undefined;
  if (folder === undefined) return url === undefined ? undefined : { name: 'openenv', url };
  if (env !== url) throw new InputError('--task-ids is for AppWorld. Give its servers as --env http://localhost:8000.');
  return { name: 'appworld', url, taskIds: await readTaskIds(folder) };
}

/** From weakest to strongest: a stored run or else the preset, `--config`, the named flags, `--set`. */
export async function configFrom(flags: Flags, stored?: RunConfig, { forTraining = false } = {}): Promise<RunConfig> {
  const { model, data, backend } = flags;
  const numbers = (['seed', 'workers', 'steps'] as const).flatMap((name) => {
    const text = flags[name];
    return text === undefined ? [] : [{ [name]: wholeNumber(name, text) }];
  });
  const file = flags.config === undefined ? undefined : await readConfigFile(flags.config);
  const server = await serverIn(flags);
  // A stored AppWorld run that is given other servers stays one.
  if (server && stored?.env.name === 'appworld') server.name = 'appworld';
  const named = { model, data, backend, env: server };
  const given = [file, named, ...numbers, ...(flags.set ?? []).map(parseAssignment)];
  // A stored run has its environment's text, so only a file that is named now is read.
  const naming = flags.env === undefined || server ? given : [{ env: { file: flags.env } }];
  const env = await ownEnvironmentIn(resolveConfig([presetSettings(), ...naming]).env, flags.trust);
  if (stored && flags.preset !== undefined) checkSamePreset(flags.preset, stored, [...given, { env }]);
  const outside = flags.preset ? undefined : settingsWithoutPreset(resolveConfig([presetSettings(), ...given]).env);
  const preset =
    outside ??
    presetSettings(
      flags.preset ??
        (env && !stored ? await presetForFile(env, given, { forTraining, trust: flags.trust }) : undefined),
    );
  const config = resolveConfig([stored ?? preset, ...given, { env }]);
  const unreadable = env && flags.out !== undefined && cannotReadOwnText(config.model);
  if (unreadable) console.error(`Warning: ${unreadable}`);
  await rememberAddresses(config, given);
  const whole = withWholePaths(config);
  const pinnedToAnother = stored && stored.model !== whole.model && stored.revision === config.revision;
  return pinnedToAnother ? { ...whole, revision: undefined } : whole;
}
