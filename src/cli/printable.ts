/** Data and models write text too, and it must not steer the terminal. */
export function printable(text: string): string {
  return text.replace(/[^\P{Cc}\n\t]/gu, '\uFFFD');
}

/** For a part of a line, which must not end the line or reorder it either. */
export function inline(text: string): string {
  return printable(text).replace(/[\n\t\u2028\u2029\p{Bidi_Control}]/gu, '\uFFFD');
}
