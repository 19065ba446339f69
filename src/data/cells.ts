/** Lists and objects in a table's cells, as JSON or as Python prints them. */

import { isInputError } from '../core/errors';
import { MESSAGE_FIELDS } from './chat-shapes';
import type { Value } from './json';
import { ATTACHED_FIELDS } from './passages';
import { valueIn } from './paths';
import { errorAt, type Place } from './place';
import { ANSWER_FIELDS } from './questions';
import { valueAt } from './source';

const NESTED_FIELDS = new Set([
  ...ANSWER_FIELDS,
  ...ATTACHED_FIELDS,
  ...MESSAGE_FIELDS,
  'answer_aliases',
  'history',
  'tools',
]);
/** Other text in brackets, such as `[sic]` or `[0, 1]`, is the user's own. */
const NESTED = /^(\[\s*\]$|[[{\s]+["'].*[\]}]$|\[\s*["'{])/s;
/** A quote that is never closed takes the rest, so that no later one searches it again. */
const PYTHON_TOKEN =
  /('(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")(\s+(?=['"]))?|True|False|None|array\(|,\s*dtype=[^)]{0,80}\)|(['"].*)/gs;
const PYTHON_WORDS: Record<string, string> = { True: 'true', False: 'false', None: 'null' };
const ESCAPES: Record<string, string> = { n: '\n', r: '\r', t: '\t' };

function unescaped(literal: string): string {
  return literal
    .slice(1, -1)
    .replace(/\\(x[\da-f]{2}|u[\da-f]{4}|U[\da-f]{8}|.)/gs, (_, code: string) =>
      code.length > 1 ? String.fromCodePoint(Number.parseInt(code.slice(1), 16)) : (ESCAPES[code] ?? code),
    );
}

/** NumPy, through which pandas passes lists, puts no commas between items. */
function fromPython(text: string): string {
  return text.replace(PYTHON_TOKEN, (token, literal?: string, gap?: string, unclosed?: string) =>
    literal ? `${JSON.stringify(unescaped(literal))}${gap ? ',' : ''}` : (unclosed ?? PYTHON_WORDS[token] ?? ''),
  );
}

/** An empty cell is null. With `steps`, it is the value that they lead to inside the cell. */
export function cellValue(cell: string, field: string, place: Place, steps: readonly string[] = []): Value {
  const text = cell.trim();
  if (text === '') return null;
  if (!(steps.length > 0 || NESTED_FIELDS.has(field)) || !NESTED.test(text)) return valueIn(text, steps);
  for (const toJson of [String, fromPython]) {
    try {
      return valueIn(valueAt(place, JSON.parse(toJson(text))), steps);
    } catch (error) {
      if (isInputError(error)) throw error;
      // The next notation may fit.
    }
  }
  throw errorAt(place, `"${field}" looks like a list, but is not a whole one. Write it as ["one", "another"].`);
}
