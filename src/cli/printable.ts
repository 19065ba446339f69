/** Data and models write text too, and it must not steer the terminal. */
export function printable(text: string): string {
  return text.replace(/[^\P{Cc}\n\t]/gu, '\uFFFD');
}

/** For a part of a line, which must not end the line or reorder it either. */
export function inline(text: string): string {
  return printable(text).replace(/[\n\t\u2028\u2029\p{Bidi_Control}]/gu, '\uFFFD');
}

/** A path as one word of a shell's command, which no program takes for a flag. */
export function asWord(path: string): string {
  const word = path.startsWith('-') ? `./${path}` : path;
  if (process.platform === 'win32') return /^[\p{L}\d_.:\\/-]+$/u.test(word) ? word : `"${word}"`;
  return /^[\p{L}\d_./-]+$/u.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}
