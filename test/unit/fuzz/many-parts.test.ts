/** Each reader counts its parts. The limit is scaled down to 200, since reaching the real one takes many seconds. */
import { expect, test, vi } from 'vitest';
import { loadData } from '../../../src/data/load';
import { file } from '../data/files';

vi.mock('../../../src/data/limits', async (original) => {
  const limits = await original<typeof import('../../../src/data/limits')>();
  const MAX_PARTS = 200;
  const checkParts: typeof limits.checkParts = (name, count, ...words) =>
    limits.checkParts(name, (count * limits.MAX_PARTS) / MAX_PARTS, ...words);
  return { ...limits, MAX_PARTS, checkParts };
});

test.each([
  ['lines', 'a.txt', (count: number) => 'a\r'.repeat(count)],
  ['cells', 'wide.csv', (count: number) => `text\na${','.repeat(count)}`],
  ['cells', 'short-rows.csv', (count: number) => `text${',other'.repeat(9)}\n${'a\n'.repeat(count / 10)}`],
  ['values', 'a.jsonl', (count: number) => `{"text":"a","b":[${'0,'.repeat(count)}]}\n`.repeat(2)],
])('too many %s in %s are refused', async (parts, name, contentOf) => {
  const [few, many] = await Promise.all([190, 210].map((count) => loadData([file(contentOf(count), name)])));
  expect([few.error, many.error]).toEqual([undefined, expect.stringContaining(`more than 20,000,000 ${parts}`)]);
});
