/** Compares answers as Search-R1 does, with Python's idea of a word and of white space. */
import { withNumbersKept } from './numbers';
import { wordsOf } from './terms';

export const NO_ANSWER = 'no answer';

const ASCII_PUNCTUATION = /[!-/:-@[-`{-~]/g;
/** JavaScript's `\b` knows only ASCII, and would take the last letter of "piña" for an article. */
const ARTICLES = /(?<![\p{L}\p{N}])(?:a|an|the)(?![\p{L}\p{N}])/gu;
// biome-ignore lint/suspicious/noControlCharactersInRegex: Python splits at these four separators too.
const SPACE = /[\p{White_Space}\x1c-\x1f]+/u;
const HANGUL = /[가-힣]/;

export function normalise(text: string): string {
  const bare = text.toLowerCase().replace(ASCII_PUNCTUATION, '').replace(ARTICLES, ' ');
  return bare.split(SPACE).filter(Boolean).join(' ');
}

/** "*" and "The The" normalise to nothing, as an empty answer does. Such text is compared as it is written. */
function comparable(text: string): string {
  return normalise(text) || text.toLowerCase().split(SPACE).filter(Boolean).join(' ');
}

export function exactMatch(answer: string, gold: string): boolean {
  return comparable(answer) !== '' && comparable(answer) === comparable(gold);
}

/** Exact match, except that numbers are compared as numbers: 3.50 is 3.5, and 35 is not. */
export function sameAnswer(answer: string, gold: string): boolean {
  return exactMatch(withNumbersKept(answer), withNumbersKept(gold));
}

export function tokenF1(answer: string, gold: string): number {
  const given = comparable(answer).split(' ').filter(Boolean);
  const wanted = comparable(gold).split(' ');
  const total = given.length + wanted.length;
  let shared = 0;
  for (const token of given) {
    const index = wanted.indexOf(token);
    if (index < 0) continue;
    wanted.splice(index, 1);
    shared++;
  }
  return (2 * shared) / total;
}

/** Whether `gold` stands in `text` as whole words: "Oslo" does in "Oslo-based", and "19" does not in "1901". */
export function contains(text: string, gold: string): boolean {
  const within = (whole: string, part: string): boolean => part !== '' && ` ${whole} `.includes(` ${part} `);
  if (normalise(gold) === '') return within(text.toLowerCase().split(SPACE).join(' '), comparable(gold));
  if (within(normalise(text), normalise(gold))) return true;
  const [whole, part] = [text, gold].map((each) => wordsOf(each).join(' ').normalize('NFC'));
  // Korean joins particles to a word, as in 서울에서 and 1871년. `part` has only letters, digits and spaces.
  return (
    within(whole, part) || (part !== '' && HANGUL.test(whole) && new RegExp(`(^| )${part}${HANGUL.source}`).test(whole))
  );
}

/** The whole turn, or what is inside its one pair of answer tags. `undefined` if it has more tags than that. */
export function answerIn(turn: string): string | undefined {
  if ((turn.match(/<answer>/gi)?.length ?? 0) > 1 || (turn.match(/<\/answer>/gi)?.length ?? 0) > 1) return undefined;
  return (/<answer>(.*)<\/answer>/is.exec(turn)?.[1] ?? turn).trim();
}
