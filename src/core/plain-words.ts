/** What a schema accepts, in words for someone who gave it something else. A message of its own comes before these. */
import { z } from 'zod';

type Schema = z.core.JSONSchema.JSONSchema;

function rangeOf({ minimum, exclusiveMinimum, maximum, exclusiveMaximum }: Schema): string {
  // A whole number with no limit of its own has those of JavaScript.
  const [least, most] = [minimum, maximum].map((end) =>
    Math.abs(end ?? 0) < Number.MAX_SAFE_INTEGER ? end : undefined,
  );
  if (least !== undefined && most !== undefined) return ` from ${least} to ${most}`;
  const ends = Object.entries({ 'at least': least, above: exclusiveMinimum, 'at most': most, below: exclusiveMaximum })
    .filter(([, end]) => end !== undefined)
    .map((words) => words.join(' '));
  return ends.length > 0 ? ` that is ${ends.join(' and ')}` : '';
}

function describe(schema: Schema): string | undefined {
  if (schema.enum) return `Choose from: ${schema.enum.join(', ')}`;
  switch (schema.type) {
    case 'integer':
      return `Give a whole number${rangeOf(schema)}`;
    case 'number':
      return `Give a number${rangeOf(schema)}`;
    case 'boolean':
      return 'Give true or false';
    case 'string':
      if (schema.maxLength !== undefined) return `Give text of at most ${schema.maxLength} characters`;
      return schema.minLength ? 'Give text that is not empty' : 'Give text';
    case 'array':
      return 'Give a list in square brackets';
    case 'object':
      return schema.properties
        ? `Give its parts: ${Object.keys(schema.properties).join(', ')}`
        : 'Give an object in curly brackets';
    default:
      return undefined;
  }
}

/** For the value at `path` below `root`. It is a sentence without its full stop. */
export function accepted(root: z.ZodType, path: readonly PropertyKey[] = []): string {
  const schema = path.reduce<Schema | undefined>(
    (outer, name) =>
      (outer?.properties?.[String(name)] ?? outer?.items ?? outer?.additionalProperties) as Schema | undefined,
    z.toJSONSchema(root, { io: 'input' }),
  );
  return (schema && describe(schema)) || 'It cannot have this value';
}

/** For the option `error` of `root.parse`. It also words a part that is missing or unknown. */
export function plainWords(root: z.ZodType): z.core.$ZodErrorMap {
  return (issue) =>
    issue.code === 'unrecognized_keys'
      ? `Nothing is called "${issue.keys[0]}" here. Check its spelling, or leave it out`
      : `${issue.input === undefined ? 'It is missing. ' : ''}${accepted(root, issue.path)}`;
}
