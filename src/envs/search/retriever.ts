/** BM25 over the user's passages. */
import MiniSearch from 'minisearch';
import type { Passage } from '../../core/dataset';
import { termsOf } from './terms';

export type Retriever = (query: string, count: number, scope?: readonly number[]) => Passage[];

/** By code units, because a locale's order differs from one machine to the next. */
function byContent(a: Passage, b: Passage): number {
  if (a.title !== b.title) return a.title < b.title ? -1 : 1;
  return Number(a.text > b.text) - Number(a.text < b.text);
}

function buildIndex(passages: readonly Passage[]): MiniSearch {
  const index = new MiniSearch({ fields: ['title', 'text'], tokenize: termsOf, processTerm: (term): string => term });
  // Sorted, so that not even the rounding of a score depends on the order of the files.
  index.addAll(passages.map((passage, id) => ({ ...passage, id })).sort(byContent));
  return index;
}

/** The index is built at the first search: a worker that only lists tasks never pays for it. */
export function retriever(passages: readonly Passage[]): Retriever {
  let index: MiniSearch | undefined;
  return (query, count, scope) => {
    index ??= buildIndex(passages);
    const allowed = scope && new Set(scope);
    return index
      .search(query, {
        tokenize: (text) => [...new Set(termsOf(text))],
        filter: allowed && (({ id }): boolean => allowed.has(id)),
      })
      .sort((a, b) => b.score - a.score || byContent(passages[a.id], passages[b.id]))
      .slice(0, count)
      .map(({ id }) => passages[id]);
  };
}
