/** A server's folder has a random path, which would make equal episodes differ. In calls and results it has a fixed name. */
import { isJsonObject, type Json } from '../../../core/json';

const WORKSPACE = '/workspace';
/** The start of a value that is a path or a file's URL. */
const IN_WORKSPACE = new RegExp(`(?<=^(file://)?)${WORKSPACE}(?=(/.*)?$)`);

function withTexts(value: Json, change: (text: string) => string): Json {
  if (typeof value === 'string') return change(value);
  if (Array.isArray(value)) return value.map((each) => withTexts(each, change));
  if (!isJsonObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([name, each]) => [name, withTexts(each as Json, change)]));
}

export function withRealPaths<Value>(value: Value, folder?: string): Value {
  return folder ? (withTexts(value as Json, (text) => text.replace(IN_WORKSPACE, () => folder)) as Value) : value;
}

export function withFixedPaths<Value>(value: Value, folder?: string): Value {
  return folder ? (withTexts(value as Json, (text) => text.replaceAll(folder, WORKSPACE)) as Value) : value;
}
