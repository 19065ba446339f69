/** A search reads the whole of each passage that it returns, so one as long as a book is first cut into pieces. */
import type { Passage } from '../../core/dataset';
import { type Retriever, retriever } from './retriever';

/** In characters: about 2,000 words of English, and 200. */
const LONG = 12_000;
const PIECE = 1200;
/** So that a piece holds at least the words that a search may show. */
const CHARACTERS_A_WORD = 12;
const REPEATED_TITLE = 200;

/** At the last end of a sentence in the second half, or else the last space there, and never inside a character. */
function endOfPiece(head: string): number {
  const half = head.length >> 1;
  const rest = head.slice(half);
  const found = /^.*(?:[.!?]["'”’)\]]?\s|[。！？])/s.exec(rest) ?? /^.*\s/s.exec(rest);
  return found ? half + found[0].length : head.replace(/[\uD800-\uDBFF]$/, '').length;
}

export function piecesOf(passage: Passage, passageWords: number): Passage[] {
  const { title, text } = passage;
  const size = Math.max(PIECE, CHARACTERS_A_WORD * passageWords);
  if (text.length <= Math.max(LONG, size)) return [passage];
  const pieces: Passage[] = [];
  for (let start = 0; start < text.length; ) {
    const head = text.slice(start, start + size);
    const length = start + size < text.length ? endOfPiece(head) : head.length;
    pieces.push({ title: start === 0 ? title : title.slice(0, REPEATED_TITLE), text: head.slice(0, length) });
    start += length;
  }
  return pieces;
}

/** It cuts at the first search. A scope still names whole passages. */
export function piecewiseRetriever(passages: readonly Passage[], passageWords: number): Retriever {
  let retrieve: Retriever | undefined;
  /** Passage `p` has the pieces from `starts[p]` to `starts[p + 1]`. */
  const starts = [0];
  const piecesIn = (p: number): number[] => Array.from({ length: starts[p + 1] - starts[p] }, (_, i) => starts[p] + i);
  return (query, count, scope) => {
    retrieve ??= retriever(
      passages.flatMap((passage, p) => {
        const pieces = piecesOf(passage, passageWords);
        starts.push(starts[p] + pieces.length);
        return pieces;
      }),
    );
    return retrieve(query, count, scope?.flatMap(piecesIn));
  };
}
