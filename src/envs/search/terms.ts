/** Text as the search sees it. Stop words and stemming are for English; Chinese, Japanese and Korean match in pieces. */

const STOP_WORDS = new Set(
  `a about an and are as at be been by can did do does for from had has have he her his how i in into is it its many
  much of on or s she that the their there they this to was we were what when where which who whom whose why will with
  you your`.split(/\s+/),
);

/** Chinese and Japanese put no spaces between words, so each of their characters counts as one. */
export const UNSPACED = /[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}]/gu;

/** In lower case, without accents or punctuation. */
export function wordsOf(text: string): string[] {
  const plain = text
    .normalize('NFKD')
    .replace(/[\u0300-\u036f]/g, '')
    .toLowerCase();
  return plain.replace(UNSPACED, ' $& ').match(/[\p{L}\p{N}\p{M}]+/gu) ?? [];
}

/** Gives "plays", "played" and "playing" one stem, which need not be a word. */
function stem(word: string): string {
  if (word.length <= 3) return word;
  return word
    .replace(/ie[sd]$/, 'y')
    .replace(/(?<=[^su])s$/, '')
    .replace(/(?<=.{3})(ing|ed|e)$/, '')
    .replace(/(?<=..)([b-df-hj-np-tv-z])\1$/, '$1');
}

/** Letters whose stroke is no accent to Unicode, as they are typed on a keyboard that lacks them. */
const PLAIN: Record<string, string> = { ß: 'ss', æ: 'ae', œ: 'oe', ø: 'o', ł: 'l', đ: 'd', ı: 'i' };
const STROKED = new RegExp(`[${Object.keys(PLAIN).join('')}]`, 'g');
const IN_PIECES = /([\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}ー]+|\p{Script=Hangul}+)/u;

/**
 * Pairs of characters tell 東京 from 京都 with no dictionary, and find a Korean noun under any particle. Single ones
 * count where they can be a word: a Chinese character anywhere, any other at the start.
 */
function piecesOf(run: string): string[] {
  return [...run].flatMap((character, index, all) => [
    ...(index === 0 || /\p{Script=Han}/u.test(character) ? [character] : []),
    ...(index > 0 ? [all[index - 1] + character] : []),
  ]);
}

/** Stemming is most of the work of indexing, and words repeat. */
const STEMS = new Map<string, string>();
const STEMS_KEPT = 2 ** 18;

function knownStem(word: string): string {
  let known = STEMS.get(word);
  if (known === undefined) {
    if (STEMS.size === STEMS_KEPT) STEMS.clear();
    known = stem(word);
    STEMS.set(word, known);
  }
  return known;
}

function wholeTerms(text: string): string[] {
  return wordsOf(text.replace(STROKED, (letter) => PLAIN[letter]))
    .filter((word) => !STOP_WORDS.has(word))
    .map(knownStem);
}

export function termsOf(text: string): string[] {
  const parts = text.normalize('NFKC').toLowerCase().split(IN_PIECES);
  if (parts.length === 1) return wholeTerms(parts[0]);
  return parts.flatMap((part, index) => (index % 2 === 1 ? piecesOf(part) : wholeTerms(part)));
}
