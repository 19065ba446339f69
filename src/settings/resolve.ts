/** From what a user wrote to a checked `RunConfig`. */
import { z } from 'zod';
import type { RunConfig } from '../core/config';
import { InputError } from '../core/errors';
import { isJsonObject, type Json, type JsonObject, jsonAt, parseJson } from '../core/json';
import { accepted } from '../core/plain-words';
import type { Marks } from '../core/setting-marks';
import { runConfigSchema } from './schema';

export interface SettingInfo extends Marks {
  path: string;
  description: string;
  type: string;
  choices?: string[];
  default?: Json;
}

/** Every setting, by its dotted path. The text of an environment is stored among them, but is not one. */
export function listSettings(): SettingInfo[] {
  const walk = (schema: z.core.JSONSchema.JSONSchema, prefix: string, inherited: Marks): SettingInfo[] =>
    Object.entries(schema.properties ?? {}).flatMap(([name, child]) => {
      if (typeof child === 'boolean' || prefix + name === 'env.source') return [];
      const { resumable, fixedInBranch, shapesPrompts, multiline } = { ...inherited, ...child } as Marks;
      const marks = { resumable, fixedInBranch, shapesPrompts, multiline };
      if (child.type === 'object') return walk(child, `${prefix}${name}.`, marks);
      const { description = '', type, enum: choices } = child;
      return [
        {
          path: prefix + name,
          description,
          type: String(type),
          choices: choices?.map(String),
          default: child.default as Json,
          ...marks,
        },
      ];
    });
  return walk(z.toJSONSchema(runConfigSchema, { io: 'input' }), '', {});
}

/** Those of `among` whose values differ. */
export function changedSettings(a: RunConfig, b: RunConfig, among = listSettings()): SettingInfo[] {
  return among.filter(({ path }) => JSON.stringify(jsonAt(a, path)) !== JSON.stringify(jsonAt(b, path)));
}

/** How alike two names are, by the pairs of letters that they share. */
function likeness(a: string, b: string): number {
  const pairs = (text: string): Set<string> => {
    const letters = text.toLowerCase().replace(/[^a-z0-9]/g, '');
    return new Set(Array.from(letters.slice(1), (letter, i) => letters[i] + letter));
  };
  const [ofA, ofB] = [pairs(a), pairs(b)];
  return (2 * [...ofA].filter((pair) => ofB.has(pair)).length) / (ofA.size + ofB.size);
}

export function unknownSetting(path: string): string {
  const [closest] = listSettings().toSorted((a, b) => likeness(path, b.path) - likeness(path, a.path));
  const hint = likeness(path, closest.path) > 0.4 ? `Did you mean "${closest.path}"?` : 'See the list of settings.';
  return `There is no setting "${path}". ${hint}`;
}

/** A number as people write it. JSON has no `.7`, `05` or `+1`. */
const NUMBER = /^\s*[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?\s*$/i;

/** `lora.rank=8` as nested settings. The value is a number or JSON, unless the setting takes text. */
export function parseAssignment(assignment: string): JsonObject {
  const [, path, text] = /^\s*([^=\s]+)\s*=(.*)$/s.exec(assignment) ?? [];
  if (path === undefined)
    throw new InputError(`"${assignment}" is not a setting. Write it as path=value, such as lora.rank=8.`);
  const known = listSettings().filter((setting) => `${setting.path}.`.startsWith(`${path}.`));
  if (known.length === 0) throw new InputError(unknownSetting(path));
  const parsed = (NUMBER.test(text) ? Number(text) : parseJson(text)) as Json | undefined;
  const takesText = known[0].path === path && known[0].type === 'string';
  // What is not JSON stays text, and the schema says if that is wrong.
  const value = parsed === undefined || (takesText && typeof parsed !== 'string') ? text.trim() : parsed;
  return settingAt(path, value);
}

/** One value as nested settings. */
export function settingAt(path: string, value: Json): JsonObject {
  return path.split('.').reduceRight<Json>((inner, name) => ({ [name]: inner }), value) as JsonObject;
}

function merge(below: unknown, above: unknown): unknown {
  if (above === undefined) return below;
  if (!isJsonObject(below) || !isJsonObject(above)) return above;
  const [lower, upper] = [below, above].map((layer) => new Map(Object.entries(layer)));
  return Object.fromEntries(
    [...lower.keys(), ...upper.keys()].map((key) => [key, merge(lower.get(key), upper.get(key))]),
  );
}

/** Leaves out what lies inside, which may be nested too deeply to write. */
function brief(value: unknown): string | undefined {
  if (typeof value === 'number') return String(value);
  return JSON.stringify(value, (_key, inner) =>
    inner !== value && typeof inner === 'object' && inner ? '…' : inner,
  )?.slice(0, 80);
}

/** Later layers win. `place` names where they came from, for messages. */
export function resolveConfig(layers: readonly (object | undefined)[], place = ''): RunConfig {
  const parsed = runConfigSchema.safeParse(layers.reduce(merge, {}), {
    reportInput: true,
    error: ({ path }) => accepted(runConfigSchema, path),
  });
  if (parsed.success) return parsed.data;
  const problems = parsed.error.issues.flatMap((issue) => {
    if (issue.code === 'unrecognized_keys')
      return issue.keys.map((key) => unknownSetting([...issue.path, key].join('.')));
    // A refused address may hold a key.
    const shown = issue.path.at(-1) === 'url' ? 'that' : brief(issue.input);
    const given = issue.input === undefined ? 'is missing' : `cannot be ${shown}`;
    return `The setting "${issue.path.join('.')}" ${given}. ${issue.message}.`;
  });
  throw new InputError([...new Set(problems)].map((problem) => (place ? `${place}: ${problem}` : problem)).join('\n'));
}
