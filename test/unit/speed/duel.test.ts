/** The benchmark's arithmetic, on contenders whose clocks are made up. */
import { expect, test } from 'vitest';
import { parseShape } from '../../../src/model/shape';
import { duel, overall } from '../../../src/speed/duel';
import { usefulFlops } from '../../../src/speed/learning';
import { linesOf } from '../../../src/speed/text';
import { summarise } from '../../../src/speed/timing';
import { llamaConfig } from '../../support/random-model';

/** A case's work is the milliseconds that each side takes, and the result that each gets. */
async function measured(works, more = {}) {
  const log: string[] = [];
  const open = async (name) => {
    let ms = 0;
    return {
      description: name,
      async prepare(work) {
        ms = work[name];
        return { amount: 1, result: Float32Array.of(work.results?.[name] ?? 0) };
      },
      async time(repeats) {
        log.push(name);
        return repeats * ms;
      },
      close: () => void log.push(`closed ${name}`),
    };
  };
  const cases = works.map((work, i) => ({ name: `case ${i}`, work, aside: work.aside, ...work.more }));
  const row = { name: 'row', ours: 'a', peer: 'b', unit: 'tokens/s', target: 1.5, cases, ...more };
  const last = {};
  for await (const sofar of duel(row, open)) Object.assign(last, sofar);
  return { ...last, log };
}

test('a row’s speedup is the geometric mean of the cases that count', async () => {
  const works = [
    { a: 10, b: 40 },
    { a: 20, b: 20 },
    { a: 100, b: 1, aside: true },
  ];
  const result = await measured(works);
  expect(result.cases.map(({ speedup }) => speedup)).toEqual([4, 1, 0.01]);
  expect(overall(result).speedup).toBeCloseTo(2);
  expect(linesOf(result)).toContain('Overall 2.00×: the target of 1.5× is met.');
  expect(linesOf(await measured(works.slice(0, 2), { strict: true }))).toContain(
    'Overall 2.00×: the target of 1.5× in each case is missed.',
  );
});

test('the sides swap places each round, and are closed', async () => {
  const { log } = await measured([{ a: 1, b: 1 }], { long: true });
  expect(log).toEqual(['a', 'b', 'b', 'a', 'a', 'b', 'closed a', 'closed b']);
});

test('a long aside is timed once, and gives no verdict alone', async () => {
  const result = await measured([{ a: 1, b: 1, aside: true }], { long: true });
  expect(result.log).toEqual(['a', 'b', 'closed a', 'closed b']);
  expect(linesOf(result).join()).not.toContain('Overall');
});

test.for([1, Number.NaN])('a peer whose result is %s where ours is 0 stops the row', async (b) => {
  await expect(measured([{ a: 1, b: 1, results: { b } }])).rejects.toThrow(`we get 0 and the peer ${b}`);
});

test('a case in int8 also gives our f32, which does not count', async () => {
  const result = await measured([{ a: 10, b: 40, more: { inF32: { a: 25 } } }]);
  expect(overall(result).speedup).toBeCloseTo(4);
  expect(linesOf(result).find((line) => line.includes('ours in f32'))).toMatch(/ 40\.0 .* 25\.0 .* 1\.60×$/);
});

test('the median of an even count lies between the middle two', () => {
  expect(summarise([9, 1, 3, 5])).toEqual({ median: 4, low: 1, high: 9 });
});

test('useful arithmetic is 4 FLOP a frozen weight and token, 6 a trained one, and attention’s six products', () => {
  const [weights, adapter, pairs] = [4 * 32 * 32 + 3 * 32 * 64, 4 * (32 + 32) + 3 * (32 + 64), 55];
  const layer = 10 * (4 * weights + 6 * adapter) + 6 * 2 * pairs * 32;
  expect(usefulFlops(parseShape(llamaConfig(), 'toy'), 1, 10, 3)).toBe(2 * layer + 3 * 4 * 288 * 32);
});
