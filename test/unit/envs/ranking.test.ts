import fc from 'fast-check';
import MiniSearch from 'minisearch';
import { expect, test } from 'vitest';
import { retriever } from '../../../src/envs/search/retriever';
import { termsOf } from '../../../src/envs/search/terms';

const words = (maxLength) =>
  fc
    .array(fc.constantFrom('rye', 'mill', 'mills', 'the', 'quay', 'tea', 'barge', 'old', '水車'), { maxLength })
    .map((list) => list.join(' '));
const keyOf = ({ title, text }) => `${title}\0${text}`;

test('the ranking is that of MiniSearch', () => {
  const corpus = fc.uniqueArray(fc.record({ title: words(2), text: words(12) }), { selector: keyOf, size: 'medium' });
  fc.assert(
    fc.property(corpus, words(4), fc.integer({ min: 1, max: 20 }), (passages, query, count) => {
      const sorted = passages.toSorted((a, b) => (keyOf(a) < keyOf(b) ? -1 : 1));
      const oracle = new MiniSearch({ fields: ['title', 'text'], tokenize: termsOf, processTerm: (term) => term });
      oracle.addAll(sorted.map((passage, id) => ({ ...passage, id })));
      const expected = oracle
        .search(query, { tokenize: (text) => [...new Set(termsOf(text))] })
        .sort((a, b) => b.score - a.score || a.id - b.id);
      expect(retriever(passages)(query, count)).toEqual(expected.slice(0, count).map(({ id }) => sorted[id]));
    }),
    { seed: 1, numRuns: 60 },
  );
});
