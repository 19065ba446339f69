/** Keeps the meaning of numbers through a normalisation that deletes punctuation, and so would make 35 of 3.5. */

const NUMERAL = /(?:(?<![\p{L}\p{N}.])\.)?\d+(?:[.,]\d+)*(?:e[-+]?\d\d?(?!\d))?/giu;
/** Commas may set off thousands. A code such as 007, a version such as 1.2.3 and a list such as 3,5 are not numbers. */
const NUMBER = /^(?:0|[1-9]\d*|[1-9]\d{0,2}(?:,\d{2,3})*,\d{3})?(?:\.\d+)?(?:e.+)?$/i;
/** A double tells apart all numbers of this many digits. */
const EXACT_DIGITS = 15;

const BETWEEN_DIGITS = /(?<=\d)[!-/:-@[-`{-~]+(?=\d)/;
/** The hyphen of "B-52" is no sign. */
const MINUS = /(?<![\p{L}\p{N}])-(?=\p{Sc}?\d)|(?<=\de)-(?=\d)/u;
const BOUND = /[<>]=? ?(?=-?\d)/;
const MEANINGFUL = new RegExp([BETWEEN_DIGITS, MINUS, BOUND].map(({ source }) => source).join('|'), 'gu');

function shortest(numeral: string): string {
  if (!NUMBER.test(numeral)) return numeral;
  const plain = numeral
    .replaceAll(',', '')
    .replace(/(\.\d*?)0+$/, '$1')
    .replace(/\.$/, '');
  return plain.replace(/\D/g, '').length > EXACT_DIGITS ? plain : String(Number(plain));
}

/** Writes equal numbers alike, and turns the marks that belong to a number into letters. The result is only for comparing. */
export function withNumbersKept(text: string): string {
  return text
    .replaceAll('−', '-')
    .replace(NUMERAL, shortest)
    .replace(MEANINGFUL, (marks) => [...marks.trim()].map((mark) => `x${mark.charCodeAt(0)}x`).join(''));
}
