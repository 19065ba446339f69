import { expect, test } from 'vitest';
import { contains, normalise, sameAnswer, tokenF1 } from '../../../src/envs/search/answers';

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

test.each([
  ['3.50 metres.', '3.5 Metres'],
  ['1,200', '1200.0'],
  ['12,00,000', '1200000'],
  ['.5', '0.50'],
  ['−12', '-12'],
  ['+7', '7'],
  ['$-5', '-$5.00'],
  ['1e-3', '0.001'],
  ['40%', '40'],
  ['**1871**.', '1871'],
  ['B-52', 'b52'],
  ['1,000-2,000', '1000-2000'],
  ['> 5', '>5'],
  ['May 5, 1990', 'may 5 1990'],
  ['0.0', '0'],
  ['12345678901234567890.0', '12345678901234567890'],
])('%j is the same answer as %j', (answer, gold) => {
  expect([sameAnswer(answer, gold), sameAnswer(gold, answer)]).toEqual([true, true]);
});

test.each([
  ['35 metres', '3.5 metres'],
  ['it is 12', 'it is -12'],
  ['$5', '-$5'],
  ['5', '.5'],
  ['100', '10.0'],
  ['12', '1/2'],
  ['1-2', '1/2'],
  ['315', '3:15'],
  ['35', '3,5'],
  ['103', '10^3'],
  ['1e7', '1e-7'],
  ['<5', '>5'],
  ['7', '007'],
  ['1.23', '1.2.3'],
  ['12345678901234567891', '12345678901234567890'],
])('%j is another answer than %j', (answer, gold) => {
  expect([sameAnswer(answer, gold), sameAnswer(gold, answer)]).toEqual([false, false]);
});
