/** Checks the arguments of a call against its tool's schema, for environments and for demonstrations alike. */
import { z } from 'zod';
import type { JsonObject } from './json';

/** Gives the arguments with their defaults filled in, or what is wrong with them. */
export type ArgumentCheck = (args: JsonObject) => { args: unknown } | { problem: string };

function describe({ path, message }: z.core.$ZodIssue, args: JsonObject): string {
  if (path.length === 0) return message;
  const name = path.join('.');
  return path.length === 1 && !Object.hasOwn(args, name) ? `"${name}" is missing` : `"${name}": ${message}`;
}

/** Throws if the schema has a part that cannot be enforced. */
export function argumentCheck(parameters: JsonObject): ArgumentCheck {
  // Pydantic 1 writes the older draft's `definitions`, and does not say which draft it follows.
  const defaultTarget = 'definitions' in parameters && !('$defs' in parameters) ? 'draft-7' : 'draft-2020-12';
  const validator = z.fromJSONSchema({ type: 'object', ...parameters }, { defaultTarget });
  return (args) => {
    const { data, error } = validator.safeParse(args);
    return error ? { problem: describe(error.issues[0], args) } : { args: data };
  };
}
