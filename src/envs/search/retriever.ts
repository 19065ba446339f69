/** BM25 over the user's passages. */
import type { Passage } from '../../core/dataset';
import { Postings } from './postings';
import { termsOf } from './terms';

export type Retriever = (query: string, count: number, scope?: readonly number[]) => Passage[];

/** By code units, because a locale's order differs from one machine to the next. */
function byContent(a: Passage, b: Passage): number {
  if (a.title !== b.title) return a.title < b.title ? -1 : 1;
  return Number(a.text > b.text) - Number(a.text < b.text);
}

interface Index {
  /** For each document, its index among the passages. */
  order: number[];
  fields: Postings[];
}

function buildIndex(passages: readonly Passage[]): Index {
  // Sorted, so that not even the rounding of a score depends on the order of the files.
  const order = [...passages.keys()].sort((a, b) => byContent(passages[a], passages[b]));
  const fields = (['title', 'text'] as const).map(
    (field) => new Postings(order.length, (document) => termsOf(passages[order[document]][field])),
  );
  return { order, fields };
}

/** The sum over the query's terms, times the number of them that the document has. */
function scoresOf({ order, fields }: Index, query: string): Float64Array {
  const sums = new Float64Array(order.length);
  const matched = new Uint32Array(order.length);
  const ofTerm = new Float64Array(order.length);
  for (const term of new Set(termsOf(query))) {
    const found: number[] = [];
    for (const field of fields) {
      field.score(term, (document, score) => {
        if (ofTerm[document] === 0) found.push(document);
        ofTerm[document] += score;
      });
    }
    for (const document of found) {
      sums[document] += ofTerm[document];
      matched[document]++;
      ofTerm[document] = 0;
    }
  }
  return sums.map((sum, document) => sum * matched[document]);
}

/** The index is built at the first search: a worker that only lists tasks never pays for it. */
export function retriever(passages: readonly Passage[]): Retriever {
  let index: Index | undefined;
  return (query, count, scope) => {
    index ??= buildIndex(passages);
    const { order } = index;
    const allowed = scope && new Set(scope);
    const scores = scoresOf(index, query);
    // Of equal scores the earlier document wins, which is the first by content.
    const best: number[] = [];
    for (let document = 0; document < scores.length; document++) {
      const least = best.length < count ? 0 : scores[best[count - 1]];
      if (scores[document] <= least || allowed?.has(order[document]) === false) continue;
      best.push(document);
      best.sort((a, b) => scores[b] - scores[a] || a - b).splice(count);
    }
    return best.map((document) => passages[order[document]]);
  };
}
