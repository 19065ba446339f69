/** Text as the search sees it. Stop words and stemming are for English; other languages match word for word. */

const STOP_WORDS = new Set(
  `a about an and are as at be been by can did do does for from had has have he her his how i in into is it its many
  much of on or s she that the their there they this to was we were what when where which who whom whose why will with
  you your`.split(/\s+/),
);

/** Chinese and Japanese put no spaces between words, so each of their characters counts as one. */
const UNSPACED = /[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}]/gu;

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

export function termsOf(text: string): string[] {
  return wordsOf(text)
    .filter((word) => !STOP_WORDS.has(word))
    .map(stem);
}
