/** The parts of the `webgpu` backend that need no adapter. */
import { expect, test } from 'vitest';
import { BufferPool } from '../../../src/tensor/webgpu/pool';
import { costPerSubmission } from '../../../src/tensor/webgpu/stopwatch';

test.each([
  ['a software adapter', 3e9, 2e7, 1],
  ['an integrated GPU', 2e11, 1e9, 3],
  ['a large GPU', 2e13, 1e9, 0.2],
  ['a GPU that is polled every 100 ms', 1e12, 1e9, 100],
])('on %s, a submission takes from 70 to 100 ms', async (_name, perSecond, cost, wait) => {
  const watch = { time: async (_work, repeats) => wait + (1000 * repeats * cost) / perSecond };
  const ms = (1000 * (await costPerSubmission(watch, () => {}, cost))) / perSecond;
  expect(ms).toBeGreaterThan(70);
  expect(ms).toBeLessThanOrEqual(100);
});

function watchedPool() {
  const log = [];
  const createBuffer = ({ size }) => {
    log.push(`make ${size}`);
    return { size, destroy: () => log.push(`destroy ${size}`) };
  };
  return { log, pool: new BufferPool({ createBuffer }, () => log.push('submit')) };
}

const ROWS = { rowBytes: 100 };

test('a matrix takes the smallest idle buffer that has its row length and enough rows', () => {
  const { pool, log } = watchedPool();
  for (const buffer of [900, 300, 500].map((bytes) => pool.take(bytes, 1, ROWS))) pool.releaseBuffer(buffer);
  log.length = 0;
  const taken = [pool.take(400, 1, ROWS), pool.take(400, 1, ROWS)];
  expect(taken.map(({ size }) => size)).toEqual([500, 900]);
  expect(pool.bytesIn(taken[0])).toBe(400);
  expect(log).toEqual([]);
  for (const use of [{ rowBytes: 50 }, 'lasting']) pool.take(200, 1, use);
  pool.take(200, 2, ROWS);
  expect(log).toEqual(['make 200', 'make 200', 'make 200']);
});

test('an outgrown buffer is replaced, after its commands are submitted', () => {
  const { pool, log } = watchedPool();
  for (const bytes of [300, 700]) pool.releaseBuffer(pool.take(bytes, 1, ROWS));
  expect(log).toEqual(['make 300', 'submit', 'destroy 300', 'make 700']);
  expect([pool.numBytesAllocated, pool.numBytesUsed]).toEqual([700, 0]);
});
