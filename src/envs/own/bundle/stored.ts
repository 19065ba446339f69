/**
 * A bundle as a run stores it, in place of a single file's text: one module, whose last line is a comment that says
 * where each line came from. See docs/reference/formats.md.
 */
import { z } from 'zod';
import { MAX_BUNDLE_LENGTH, MAX_SOURCE_LENGTH } from '../../../core/config';
import { InputError } from '../../../core/errors';
import { parseJson } from '../../../core/json';

const MARK = '\n//# rehearseBundle=';

const index = z.number().int().min(0);
const origins = z.object({
  version: z.literal(1),
  /** The entry comes first. Only the user's own code has its `text`. */
  files: z.array(z.object({ file: z.string(), text: z.string().optional() })).min(1),
  /** `[line, file, line there]`, each in force until the next. A file without its text has the line 0. */
  lines: z.array(z.tuple([index, index, index])),
});

export type Bundle = z.infer<typeof origins> & { code: string };

export function writeBundle({ code, ...rest }: Bundle): string {
  // These two end a comment, and JSON leaves them as they are.
  const json = JSON.stringify(rest).replace(/[\u2028\u2029]/g, (end) => `\\u${end.charCodeAt(0).toString(16)}`);
  return `${code}${MARK}${json}\n`;
}

/** `undefined` for a single file's text. */
export function readBundle(text: string): Bundle | undefined {
  const at = text.lastIndexOf(MARK);
  const read = at < 0 ? undefined : origins.safeParse(parseJson(text.slice(at + MARK.length))).data;
  return read && { ...read, code: text.slice(0, at) };
}

/** The file that a line of the bundle's code came from, with its line there if the file is the user's own code. */
export function originOf({ files, lines }: Bundle, line = 0): { file: string; text?: string; line?: number } {
  const [, file = 0, there = 0] = lines.filter(([first]) => first <= line).at(-1) ?? [];
  return { ...(files[file] ?? files[0]), line: there || undefined };
}

export function checkLength(file: string, text: string): void {
  const isBundle = readBundle(text) !== undefined;
  const limit = isBundle ? MAX_BUNDLE_LENGTH : MAX_SOURCE_LENGTH;
  if (text.length <= limit) return;
  const remedy = isBundle ? ' with its imports. Import less, or give the tasks as data' : '. Shorten it';
  throw new InputError(`${file} has more than ${limit.toLocaleString('en')} characters${remedy}.`);
}
