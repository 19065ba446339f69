/** A user's file: from her text to a script with the same lines, and from a line to a message. */
import { InputError, messageOf } from '../../core/errors';
import { originOf, readBundle } from './bundle/stored';

export interface Source {
  file: string;
  /** Of the file, or of its bundle. */
  text: string;
}

/** A mistake in her file. Within an episode it is only that episode's fault. */
export class FileError extends InputError {}

const QUOTED_LENGTH = 160;
const CAUSE_LENGTH = 1000;

export const isJavaScript = (file: string): boolean => /\.[cm]?js$/i.test(file);

/** The first of these lines of the script that the user wrote, and so is not a package's. */
export function firstOwnLine({ text }: Source, lines: number[]): number | undefined {
  const bundle = readBundle(text);
  return lines.find((line) => !bundle || originOf(bundle, line).line !== undefined);
}

/** As `desk.ts:12: cause`, with that line below it. A line of a bundle's script is traced to the file that it came from. */
export function errorAt(source: Source, scriptLine: number | undefined, cause: string): InputError {
  const bundle = readBundle(source.text);
  const { file, text, line } = bundle ? originOf(bundle, scriptLine) : { ...source, line: scriptLine };
  const quoted = line === undefined ? undefined : text?.split(/\r\n?|\n/)[line - 1];
  const short = cause.slice(0, CAUSE_LENGTH);
  if (quoted === undefined) return new FileError(`${file}: ${short}`);
  return new FileError(`${file}:${line}: ${short}\n  ${line} | ${quoted.trim().slice(0, QUOTED_LENGTH)}`);
}

/** Strips types and turns imports into calls, running nothing. The script leaves the file as the function `$file`. */
export async function compile(source: Source): Promise<string> {
  const { transform } = await import('sucrase');
  const bundle = readBundle(source.text);
  const text = (bundle?.code ?? source.text).replace(/\r\n?/g, '\n').replace(/^\uFEFF?(#!.*)?/, '');
  try {
    const { code } = transform(text, {
      transforms: bundle || isJavaScript(source.file) ? ['imports'] : ['typescript', 'imports'],
      disableESTransforms: true,
    });
    return `globalThis.$file = async function (require, module, exports) {${code}\n};`;
  } catch (error) {
    const { loc } = error as { loc?: { line: number } };
    throw errorAt(source, loc?.line, `SyntaxError: ${messageOf(error).replace(/ \(\d+:\d+\)$/, '')}`);
  }
}
