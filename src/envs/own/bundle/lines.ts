/** From a source map to a table of whole lines, since a function in QuickJS knows only its line. */
import { decode } from '@jridgewell/sourcemap-codec';
import type { Bundle } from './stored';

/** After these, a line break never ends a statement. */
const CONTINUES = /[.,([{=>?:&|+*]$/;

/**
 * The bundler joins an expression's lines, so we part the user's again. `fileOf` turns an index among the map's
 * sources into one among `files`.
 */
export function withLines(
  output: string,
  mappings: string,
  files: Bundle['files'],
  fileOf: (source: number) => number,
): Bundle {
  const [code, lines]: [string[], Bundle['lines']] = [[], []];
  const segments = decode(mappings);
  for (const [row, text] of output.split('\n').entries()) {
    let start = 0;
    for (const [place, [column, source, sourceRow = 0]] of (segments[row] ?? []).entries()) {
      if (source === undefined) continue;
      const file = fileOf(source);
      const line = files[file]?.text === undefined ? 0 : sourceRow + 1;
      const last = lines.at(-1);
      if (file < 0 || (last?.[1] === file && last[2] === line)) continue;
      const before = text.slice(start, column).trimEnd();
      if (place > 0 && before !== '') {
        if (line === 0 || !CONTINUES.test(before)) continue;
        code.push(before);
        start = column;
      }
      if (last?.[0] === code.length + 1) lines.pop();
      lines.push([code.length + 1, file, line]);
    }
    code.push(text.slice(start));
  }
  return { version: 1, files, lines, code: code.join('\n') };
}
