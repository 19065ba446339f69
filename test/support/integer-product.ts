/** Products with rounded weights on `simd`, and the same in doubles. */
import * as tf from '@tensorflow/tfjs';
import { uniformStream } from '../../src/core/seed';
import { view } from '../../src/tensor/ops/storage';

export function matrix(rows: number, columns: number, key: number) {
  const random = uniformStream(key);
  return Array.from({ length: rows }, () => Array.from({ length: columns }, () => Math.fround(2 * random() - 1)));
}

/** `a · weightsᵀ`. The weights are given to the device as they are, or stored the other way round. */
export function integerProduct(
  device,
  a: number[][],
  weights: number[][],
  { turned = false, inputSquares = undefined } = {},
) {
  const [m, n, k] = [a.length, weights.length, a[0].length];
  return tf.tidy(() => {
    const stored = tf.tensor2d(turned ? weights[0].map((_, i) => weights.map((line) => line[i])) : weights);
    const tensor = device.integer.roundOperand({ b: view(stored, !turned), n, k }, inputSquares);
    const c = device.empty([m, n]);
    const b = { tensor, offset: 0, stride: 0, format: 'rounded' };
    device.kernels.matmul({ a: view(tf.tensor2d(a)), b, c: view(c), m, n, k });
    return Float32Array.from(c.dataSync());
  });
}

/** The length of the error, as a share of the exact result's. */
export function relativeError(actual: Float32Array, a: number[][], weights: number[][]) {
  const exact = a.flatMap((row) => weights.map((line) => row.reduce((sum, x, i) => sum + x * line[i], 0)));
  const length = (values: number[]) => Math.sqrt(values.reduce((sum, x) => sum + x * x, 0));
  return length(exact.map((x, i) => x - actual[i])) / length(exact);
}

/** Every height of a tile, with columns and a part of a block left over. */
export const SIZES = [
  [1, 43, 200],
  [2, 16, 64],
  [3, 50, 8],
  [4, 33, 136],
  [7, 21, 1030],
  [190, 300, 72],
];

/** Rows that point the way of the weights, so that each sum of products is as large as rounding lets it be. */
export function alignedRows() {
  const signs = matrix(48, 64, 3).map((line) => line.map(Math.sign));
  return { a: [...signs, ...signs.map((line) => line.map((x) => -x))], weights: signs };
}
