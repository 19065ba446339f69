/**
 * Keeps text from being read as a control token.
 *
 * Before text goes into a template, each character that could open a control token is swapped for a stand-in. Any
 * control token in the rendered text is then the template's own. The characters are swapped back before the text
 * between control tokens is encoded, so merges across the edge of a message come out as they would have.
 */

/** A Unicode noncharacter. It gets a stand-in too, so text that holds one comes back unchanged. */
export const ESCAPE = '\uFDD0';
const FIRST_STAND_IN = 0xf0000;
const STAND_IN = /\uFDD0([\u{F0000}-\u{FFFFD}])/gu;

export class Shield {
  private readonly hidden: string[];
  private readonly pattern: RegExp;

  constructor(controlTokens: readonly string[]) {
    this.hidden = [...new Set([ESCAPE, ...controlTokens.map((token) => [...token][0])])];
    this.pattern = new RegExp(anyOf(this.hidden), 'gu');
  }

  hide(text: string): string {
    return text.replace(
      this.pattern,
      (char) => ESCAPE + String.fromCodePoint(FIRST_STAND_IN + this.hidden.indexOf(char)),
    );
  }

  reveal(text: string): string {
    return text.replace(
      STAND_IN,
      (whole, standIn: string) => this.hidden[(standIn.codePointAt(0) as number) - FIRST_STAND_IN] ?? whole,
    );
  }
}

/** The source of a regular expression that matches any of `texts` to the letter, the longest first. */
export function anyOf(texts: readonly string[]): string {
  if (texts.length === 0) return '(?!)';
  return texts
    .toSorted((a, b) => b.length - a.length)
    .map((text) => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'))
    .join('|');
}
