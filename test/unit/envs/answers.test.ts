import { expect, test } from 'vitest';
import { contains, normalise, tokenF1 } from '../../../src/envs/search/answers';

test.each([
  ['The  Old\u00a0Mill!', 'old mill'],
  ['piña', 'piña'],
  ['año a año', 'año año'],
  ['U.S.A.', 'usa'],
  ['a_b the-end', 'ab theend'],
  ['1871–1902', '1871–1902'],
  ['“the” mill', '“ ” mill'],
  ['x\x1cy\x85z', 'x y z'],
  ['a² an', 'a²'],
])('%j is normalised as in Python', (text, expected) => {
  expect(normalise(text)).toBe(expected);
});

test('F1 counts a repeated word only as often as it is wanted', () => {
  expect(tokenF1('old old old', 'the old mill')).toBeCloseTo(0.4);
  expect(tokenF1('', '*')).toBe(0);
});

test.each([
  ['an Oslo-based firm', 'Oslo', true],
  ['in the U.S. today', 'US', true],
  ['在北京市', '北京', true],
  ['press * twice', '*', true],
  ['in 1901', '19', false],
  ['anything at all', '*', false],
])('%j holds %j: %s', (text, gold, expected) => {
  expect(contains(text, gold)).toBe(expected);
});
