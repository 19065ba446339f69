/** Cuts a long passage down to the part that best fits a query. It never sees the answers. */
import type { Passage } from '../../core/dataset';
import { termsOf, UNSPACED } from './terms';

/** A query term that the title has says little about where in the passage to look. */
const TITLE_TERM_WEIGHT = 0.3;
/** In query terms. A passage tends to open with its main fact. */
const START_BONUS = 0.5;
/** Only enough to settle a tie. */
const SENTENCE_START_BONUS = 0.01;

const ABBREVIATION = /^\W*(\p{L}|(\p{L}{1,2}\.)+\p{L}|Mrs?|Ms|Dr|Prof|St|Mt|Jr|Sr|No|Inc|Co|Ltd|Gen|Rev|vs)\.$/u;

/** With the space after it, if any. Two characters of Chinese or Japanese count as a word. */
const UNSPACED_WORD = new RegExp(
  `(?:(?:${UNSPACED.source}|ー){1,2}[。、，！？」』]*|(?:(?!${UNSPACED.source})\\S)+) ?`,
  'gu',
);

/** Each with the space after it. A name in Japanese within English text stays whole. */
function wordsIn(text: string): string[] {
  const words = text.split(/\s+/).filter(Boolean);
  const isUnspaced = (text.match(UNSPACED)?.length ?? 0) > words.length;
  return isUnspaced ? (words.join(' ').match(UNSPACED_WORD) ?? []) : words.map((word) => `${word} `);
}

function endsSentence(spaced: string, next: string): boolean {
  const word = spaced.trimEnd();
  if (/[。！？][」』]*$/.test(word)) return true;
  return /[.!?]["'”’)\]]*$/.test(word) && !ABBREVIATION.test(word) && !/^\p{Ll}/u.test(next);
}

/** Where a window may start or end: between sentences, and anywhere in a sentence that is too long to fit. */
function cutsOf(words: readonly string[], maxWords: number): number[] {
  const cuts = [0];
  for (let end = 1; end <= words.length; end++) {
    if (end < words.length && !endsSentence(words[end - 1], words[end])) continue;
    const start = cuts[cuts.length - 1];
    if (end - start > maxWords) for (let inside = start + 1; inside < end; inside++) cuts.push(inside);
    cuts.push(end);
  }
  return cuts;
}

/** At most `maxWords` words of the passage's text, on one line. Of equally good windows, the first. */
export function bestWindow({ title, text }: Passage, query: string, maxWords: number): string {
  const words = wordsIn(text);
  if (words.length <= maxWords) return words.join('').trimEnd();

  const wanted = new Set(termsOf(query));
  const inTitle = new Set(termsOf(title));
  // Where no space divides two words, a pair of characters may lie across them.
  const reach = (word: string, index: number): string =>
    word.endsWith(' ') ? word : word + (words[index + 1]?.[0] ?? '');
  const matches = words.map((word, index) => termsOf(reach(word, index)).filter((term) => wanted.has(term)));
  const cuts = cutsOf(words, maxWords);

  let best = { start: 0, end: 0, score: -1 };
  let last = 0;
  for (const start of cuts.slice(0, -1)) {
    while (cuts[last + 1] <= start + maxWords) last++;
    const end = cuts[last];
    let score = start === 0 ? START_BONUS : 0;
    if (start > 0 && endsSentence(words[start - 1], words[start])) score += SENTENCE_START_BONUS;
    for (const term of new Set(matches.slice(start, end).flat())) score += inTitle.has(term) ? TITLE_TERM_WEIGHT : 1;
    if (score > best.score) best = { start, end, score };
  }
  return words.slice(best.start, best.end).join('').trimEnd();
}
