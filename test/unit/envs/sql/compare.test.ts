import { expect, test } from 'vitest';
import { parseResultText, resultText } from '../../../../src/core/query-result';
import { isOrdered, sameRows } from '../../../../src/envs/sql/compare';

// biome-ignore format: a case a line
test.for([
  ['rows in another order', [[1], [2]], [[2], [1]], true],
  ['repeated rows', [[1], [1], [2]], [[1], [2]], true],
  ['columns in another order', [['a', 1], ['b', 2]], [[1, 'a'], [2, 'b']], true],
  ['a sum in another order', [[0.1 + 0.2]], [[0.3]], true],
  ['equal blobs and nulls', [[Uint8Array.of(1), null]], [[Uint8Array.of(1), null]], true],
  ['values paired differently', [['a', 2], ['b', 1]], [['a', 1], ['b', 2]], false],
  ['values swapped within one row only', [[1, 2], [4, 3]], [[1, 2], [3, 4]], false],
  ['an extra column', [['a', 1]], [['a']], false],
  ['one column given twice', [[1, 1]], [[1, 2]], false],
  ['an extra row', [[1], [2]], [[1]], false],
  ['a missing row', [[1]], [[1], [2]], false],
  ['no rows', [], [[1]], false],
  ['a rounded number', [[75.32]], [[75.3191]], false],
  ['large integers that differ by one', [[123456789012345]], [[123456789012346]], false],
  ['the same beyond 2⁵³', [[9007199254740993n]], [[9007199254740992n]], false],
  ['a number as text', [['7']], [[7]], false],
  ['another case', [['Cork']], [['cork']], false],
  ['the word for null', [['null']], [[null]], false],
  ['a comma that moved', [['a,b', 'c']], [['a', 'b,c']], false],
])('%s', ([, given, gold, same]) => expect(sameRows(given, gold, false)).toBe(same));

test('order counts where it is asked for', () => {
  expect(sameRows([[2], [1]], [[1], [2]], true)).toBe(false);
  expect(sameRows([[1], [1], [2]], [[1], [2]], true)).toBe(true);
});

test.for([
  ['SELECT a FROM t order\nby a', true],
  ["SELECT a FROM t WHERE b = '(' ORDER BY a", true],
  ['SELECT a FROM (SELECT a FROM t ORDER BY a LIMIT 3)', false],
  ['SELECT rank() OVER (ORDER BY a) FROM t', false],
  ['SELECT \'order by\', "order by" FROM t -- order by a', false],
])('%s', ([query, ordered]) => expect(isOrdered(query)).toBe(ordered));

test('rows as the model reads them can be read back as a table', () => {
  const rows = [
    ['a | b', null],
    ['two\nlines\\', 1 / 3],
    ['', Uint8Array.of(1, 2)],
    ['hidden', 0],
  ];
  const text = resultText({ columns: ['x || y', 'z'], rows }, 3);
  expect(parseResultText(text)).toEqual({
    columns: ['x || y', 'z'],
    rows: [
      ['a | b', 'NULL'],
      ['two lines\\', '0.3333333333'],
      ['', '<blob of 2 bytes>'],
    ],
    count: '3 of 4 rows',
  });
  expect(resultText({ columns: ['x'], rows: [] }, 3)).toBe('x\n(0 rows)');
  for (const other of ['Error: no such table', text.slice(0, -4), '(1 row)'])
    expect(parseResultText(other)).toBeUndefined();
});
