/** A user's file: from her text to a script with the same lines, and from a line to a message. */
import { InputError, messageOf } from '../../core/errors';

export interface Source {
  file: string;
  text: string;
}

const QUOTED_LENGTH = 160;
const CAUSE_LENGTH = 1000;

/** As `desk.ts:12: cause`, with that line below it. */
export function errorAt({ file, text }: Source, line: number | undefined, cause: string): InputError {
  const quoted = line === undefined ? undefined : text.split(/\r\n?|\n/)[line - 1];
  const short = cause.slice(0, CAUSE_LENGTH);
  if (quoted === undefined) return new InputError(`${file}: ${short}`);
  return new InputError(`${file}:${line}: ${short}\n  ${line} | ${quoted.trim().slice(0, QUOTED_LENGTH)}`);
}

/** Strips types and turns imports into calls, running nothing. The script leaves the file as the function `$file`. */
export async function compile(source: Source): Promise<string> {
  const { transform } = await import('sucrase');
  const text = source.text.replace(/\r\n?/g, '\n').replace(/^\uFEFF?(#!.*)?/, '');
  try {
    const { code } = transform(text, {
      transforms: /\.[cm]?js$/i.test(source.file) ? ['imports'] : ['typescript', 'imports'],
      disableESTransforms: true,
    });
    return `globalThis.$file = async function (require, module, exports) {${code}\n};`;
  } catch (error) {
    const { loc } = error as { loc?: { line: number } };
    throw errorAt(source, loc?.line, `SyntaxError: ${messageOf(error).replace(/ \(\d+:\d+\)$/, '')}`);
  }
}
