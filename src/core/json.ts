import { InputError, messageOf } from './errors';

export type Json = null | boolean | number | string | Json[] | JsonObject;
export type JsonObject = { [key: string]: Json };

export function isJsonObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** An empty object in place of any other value. */
export const objectIn = (value: unknown): JsonObject => (isJsonObject(value) ? value : {});

/** `undefined` if `text` is not JSON. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** For a file that the user wrote, who is told what is wrong with it. */
export function parseJsonFile(text: string, file: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new InputError(`${file} is not valid JSON: ${messageOf(error)}.`);
  }
}

/** JSON may hold these as they are, but a terminal obeys some, and some readers end a line at others. */
export function jsonLine(record: object): string {
  const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return JSON.stringify(record).replace(/[\p{Cc}\u2028\u2029]/gu, escaped);
}

/** Whether lists and objects lie more than `depth` inside each other. */
export function nestsBeyond(value: unknown, depth: number): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return depth === 0 || Object.values(value).some((inner) => nestsBeyond(inner, depth - 1));
}

/** The value at a dotted path, such as `lora.rank`. */
export function jsonAt(root: object, path: string): Json | undefined {
  return path.split('.').reduce<Json | undefined>((value, name) => objectIn(value)[name], root as JsonObject);
}
