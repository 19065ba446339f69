import { expect, test } from 'vitest';
import { contains } from '../../../src/envs/search/answers';
import { retriever } from '../../../src/envs/search/retriever';
import { bestWindow } from '../../../src/envs/search/window';

const TEXTS = [
  '방앗간은 1871년에 지어졌다.',
  '다리는 강을 건넌다.',
  '京都の東にある。',
  '東京にある大きくて古い水車小屋。',
  'パンを売る店。',
  'バンドのコーヒー。',
  'Łódź leży nad rzeką.',
  'Die Straße führt nach Tromsø.',
  'Đà Nẵng ở miền Trung.',
];
const retrieve = retriever(TEXTS.map((text) => ({ title: '', text })));

test.each([
  ['방앗간이 어디', 0],
  ['방앗간'.normalize('NFD'), 0],
  ['1871', 0],
  ['강', 1],
  ['京都', 2],
  ['東京', 3],
  ['パン', 4],
  ['ｺｰﾋｰ', 5],
  ['lodz', 6],
  ['STRASSE', 7],
  ['tromso', 7],
  ['da nang', 8],
])('%s finds its passage first', (query, index) => {
  expect(retrieve(query, 1)[0]?.text).toBe(TEXTS[index]);
});

test('Japanese is cut to the sentence that fits the query', () => {
  const text = '町には古い橋がある。水車小屋は1871年に建てられた。港では魚が売られている。';
  expect(bestWindow({ title: '', text }, '水車小屋はいつ建てられた', 9)).toBe('水車小屋は1871年に建てられた。');
  expect(bestWindow({ title: '', text }, '橋', 100)).toBe(text);
});

test('a Korean answer is seen under its particle, but not inside a word', () => {
  expect(['방앗간', '1871', '1871년', '앗간', '187'].map((gold) => contains(TEXTS[0], gold))).toEqual([
    true,
    true,
    true,
    false,
    false,
  ]);
});
