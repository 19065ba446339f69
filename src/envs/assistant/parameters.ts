/** What a task calls each parameter, and whether a call's arguments fit. */
import { isJsonObject, type JsonObject } from '../../core/json';
import { derive } from '../../core/seed';
import { ApiError } from '../../sandbox';
import type { Api, Parameter, ParameterTypes } from './api';
import { isDate } from './calendar';

interface Type {
  words: string;
  schema: JsonObject;
  fits(value: unknown): boolean;
}

const isString = (value: unknown): value is string => typeof value === 'string';

export const TYPES: Record<keyof ParameterTypes, Type> = {
  string: { words: 'a string', schema: { type: 'string' }, fits: isString },
  number: { words: 'a number', schema: { type: 'number' }, fits: Number.isFinite },
  integer: { words: 'an integer', schema: { type: 'integer' }, fits: Number.isSafeInteger },
  boolean: { words: 'true or false', schema: { type: 'boolean' }, fits: (value) => typeof value === 'boolean' },
  date: {
    words: 'a date as YYYY-MM-DD',
    schema: { type: 'string', format: 'date' },
    fits: (value) => isString(value) && isDate(value),
  },
  strings: {
    words: 'an array of strings',
    schema: { type: 'array', items: { type: 'string' } },
    fits: (value) => Array.isArray(value) && value.every(isString),
  },
  // Chat templates expect one type, and any of the three can be written as a string.
  scalar: {
    words: 'a string, a number or a boolean',
    schema: { type: 'string' },
    fits: (value) => isString(value) || Number.isFinite(value) || typeof value === 'boolean',
  },
};

export interface NamedParameter extends Parameter {
  declared: string;
  /** What the task calls it. */
  name: string;
}

export function nameOf(api: Api, declared: string, naming: number): string {
  const { synonyms } = api.parameters[declared];
  return synonyms ? synonyms[derive(naming, api.app, api.name, declared) % synonyms.length] : declared;
}

export function parametersOf(api: Api, naming: number): NamedParameter[] {
  return Object.entries(api.parameters).map(([declared, parameter]) => ({
    ...parameter,
    declared,
    name: nameOf(api, declared, naming),
  }));
}

/** An error may quote the model, and must not fill its context. */
export function brief(text: string): string {
  return text.length > 40 ? `${text.slice(0, 40)}…` : text;
}

/** The arguments under their declared names. No error gives away a name that only the docs should. */
export function readArguments(api: Api, given: unknown, naming: number): JsonObject {
  const refuse = (reason: string): ApiError => new ApiError(`${api.name} ${reason}. See api_docs.`);
  const args = given ?? {};
  if (!isJsonObject(args)) throw refuse('takes one object');
  const parameters = parametersOf(api, naming);
  const unknown = Object.keys(args).find((key) => !parameters.some(({ name }) => name === key));
  if (unknown !== undefined) throw refuse(`has no parameter "${brief(unknown)}"`);
  const read: JsonObject = {};
  for (const { declared, name, type, optional, synonyms } of parameters) {
    const value = args[name] ?? null;
    if (value === null) {
      if (!optional) throw refuse(synonyms ? 'needs another parameter' : `needs "${name}"`);
    } else if (TYPES[type].fits(value)) read[declared] = value;
    else throw refuse(`needs "${name}" to be ${TYPES[type].words}`);
  }
  return read;
}
