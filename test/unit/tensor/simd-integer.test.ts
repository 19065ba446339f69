import * as tf from '@tensorflow/tfjs';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { view } from '../../../src/tensor/ops/storage';
import { openSimd } from '../../../src/tensor/simd';
import { balanceBytes } from '../../../src/tensor/simd/integer';
import { alignedRows, integerProduct, matrix, relativeError, SIZES } from '../../support/integer-product';

let device: Awaited<ReturnType<typeof openSimd>>;
beforeAll(async () => {
  device = await openSimd();
});
afterAll(() => device.dispose());

test.each(SIZES)('%i × %i × %i is within 2.5% of the exact product, however the weights were stored', (m, n, k) => {
  const [a, weights] = [matrix(m, k, 1), matrix(n, k, 2)];
  const product = integerProduct(device, a, weights);
  expect(relativeError(product, a, weights)).toBeLessThan(0.025);
  expect(integerProduct(device, a, weights, { turned: true })).toEqual(product);
});

test('a row has the same bits alone as among others', () => {
  const [a, weights] = [matrix(7, 200, 1), matrix(43, 200, 2)];
  const alone = a.flatMap((row) => [...integerProduct(device, [row], weights)]);
  expect([...integerProduct(device, a, weights)]).toEqual(alone);
});

test('the largest sums do not overflow', () => {
  const { a, weights } = alignedRows();
  expect(relativeError(integerProduct(device, a, weights), a, weights)).toBeLessThan(0.025);
});

test('weights are stored from 0 to 127, where x86 and ARM multiply alike', async () => {
  const weights = matrix(16, 64, 2).map((line, row) => line.map((x, i) => (row < 8 ? x : i === row ? -1e6 * x : 1)));
  const stored = tf.tensor2d(weights);
  const rounded = device.integer.roundOperand({ b: view(stored, true), n: 16, k: 64 });
  const codes = new Uint8Array(await device.read(rounded), balanceBytes(64), 16 * 64);
  expect(Math.max(...codes)).toBeLessThanOrEqual(127);
  expect(Math.max(...codes) - Math.min(...codes)).toBeGreaterThan(110);
});

test('a channel that is known to be large does not drown the others', () => {
  const a = matrix(8, 128, 1).map((row) => row.with(5, 100 * row[5]));
  const weights = matrix(32, 128, 2).map((line) => line.with(5, line[5] / 100));
  const inputSquares = Float32Array.from(a[0], (_, i) => (i === 5 ? 1e4 : 1));
  const unbalanced = relativeError(integerProduct(device, a, weights), a, weights);
  const balanced = relativeError(integerProduct(device, a, weights, { inputSquares }), a, weights);
  expect(balanced).toBeLessThan(Math.min(0.03, unbalanced));
});

test.each([Number.NaN, Number.POSITIVE_INFINITY])('%f is not rounded away, and spoils only its own row', (bad) => {
  const [row, weights] = [matrix(1, 128, 1)[0], matrix(16, 128, 2)];
  const product = integerProduct(device, [row.with(70, bad), row, row.map(() => 0)], weights);
  expect(product.slice(0, 16).some(Number.isFinite)).toBe(false);
  expect(product.slice(16, 32)).toEqual(integerProduct(device, [row], weights));
  expect(product.slice(32).every((x) => x === 0)).toBe(true);
});
