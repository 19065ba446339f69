/** Says in ordinary words why a value does not fit its schema. A message that the schema has for itself comes first. */
import type { z } from 'zod';

const KINDS: Record<string, string> = {
  string: 'text',
  number: 'a finite number',
  int: 'a whole number',
  boolean: 'true or false',
  array: 'a list',
  object: 'an object',
  record: 'an object',
};

/** For the option `error` of `parse`. */
export function plainWords(issue: z.core.$ZodRawIssue): string {
  switch (issue.code) {
    case 'invalid_type':
      return `${issue.input === undefined ? 'It is missing. ' : ''}Give ${KINDS[issue.expected] ?? issue.expected}`;
    case 'unrecognized_keys':
      return `Nothing is called "${issue.keys[0]}" here. Check its spelling, or leave it out`;
    case 'too_small':
      if (issue.origin === 'string') return 'It cannot be empty';
      return `Give ${issue.inclusive ? 'at least' : 'more than'} ${issue.minimum}`;
    case 'too_big':
      return `Give ${issue.inclusive ? 'at most' : 'less than'} ${issue.maximum}`;
    default:
      return 'It cannot have this value';
  }
}
