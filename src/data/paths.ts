/** Values that lie inside a column, which a mapping names by a path such as `answer.aliases` or `turns[0].text`. */
import { fold } from '../core/reading';
import { isFields, type Value } from './json';

/** A column of a file, or a value inside one. */
export interface Column {
  name: string;
  /** Which of the file's columns it lies in, and the way from there. */
  index: number;
  steps: string[];
}

export function stepsOf(path: string): string[] {
  return path.replace(/\[(\d+)\]/g, '.$1').split('.');
}

/** A number picks from a list, and a name picks from each of its items. It is null where the path leads nowhere. */
export function valueIn(value: Value, steps: readonly string[]): Value {
  if (steps.length === 0) return value;
  const [step, ...rest] = steps;
  if (isFields(value)) return valueIn(value.entries.find(([key]) => fold(key) === fold(step))?.[1] ?? null, rest);
  if (!Array.isArray(value)) return null;
  if (/^\d+$/.test(step)) return valueIn(value[Number(step)] ?? null, rest);
  const found = value.map((item) => valueIn(item, steps)).filter((item) => item !== null);
  return found.length === 0 && value.length > 0 ? null : found;
}
