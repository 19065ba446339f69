import fc from 'fast-check';
import { expect, test } from 'vitest';
import { retriever } from '../../../src/envs/search/retriever';
import { bestWindow } from '../../../src/envs/search/window';

const passages = [
  { title: 'Bridge', text: 'Who was it that was there when the ships were stopped?' },
  { title: 'Café', text: 'Tea is served.' },
  { title: 'B', text: 'A barge.' },
  { title: 'C', text: 'A barge.' },
  { title: '磨坊', text: '磨坊建于河边' },
];
const titles = (query, scope?, pool = passages) => retriever(pool)(query, 3, scope).map(({ title }) => title);

test('stop words match nothing; case, accents and endings do not matter', () => {
  expect(titles('who was there at the CAFE')).toEqual(['Café']);
  expect(titles('ship')).toEqual(['Bridge']);
  expect(titles('stopping')).toEqual(['Bridge']);
  expect(titles('河边')).toEqual(['磨坊']);
  expect(titles('constructor __proto__')).toEqual([]);
});

test('ties do not depend on the order of the passages', () => {
  expect(titles('barge')).toEqual(['B', 'C']);
  expect(titles('barge', undefined, passages.toReversed())).toEqual(['B', 'C']);
});

test('a scope hides every other passage', () => {
  expect(titles('barge tea', [0, 3])).toEqual(['C']);
});

const mill = {
  title: 'Mill',
  text: 'The mill is old. Dr. J. Holt rebuilt it in 1902. It grinds rye. The mill is red.',
};

test.each([
  ['who rebuilt the mill', 8, 'Dr. J. Holt rebuilt it in 1902.'],
  ['what does the mill grind', 5, 'It grinds rye.'],
  ['mill', 8, 'The mill is old.'],
  ['rye', 100, mill.text],
])('the window for %j within %i words', (query, words, expected) => {
  expect(bestWindow(mill, query, words)).toBe(expected);
});

test('a sentence that is too long is cut within', () => {
  const text = `${'filler '.repeat(50)}barge ${'filler '.repeat(50)}`;
  expect(bestWindow({ title: '', text }, 'barge', 5)).toContain('barge');
});

test('a window is a part of the text, neither empty nor too long', () => {
  const words = fc.array(fc.constantFrom('Rye', 'rye.', 'Mill', 'old', 'Dr.', 'Yes!'), {
    minLength: 1,
    maxLength: 60,
    size: 'max',
  });
  fc.assert(
    fc.property(words, fc.integer({ min: 1, max: 20 }), (list, limit) => {
      const window = bestWindow({ title: 'Mill', text: list.join('\n') }, 'old rye', limit);
      expect(window).not.toBe('');
      expect(list.join(' ')).toContain(window);
      expect(window.split(' ').length).toBeLessThanOrEqual(limit);
    }),
    { seed: 1 },
  );
});
