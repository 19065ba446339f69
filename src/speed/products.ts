/** Matrix products, on the same random operands for every contender. */
import * as tf from '@tensorflow/tfjs';
import { uniformStream } from '../core/seed';
import type { Product } from './rows';
import type { Ready } from './side';

export interface Operand {
  values: Float32Array<ArrayBuffer>;
  shape: [number, number];
}

function operand(rows: number, columns: number, transposed: boolean, key: number): Operand {
  const uniform = uniformStream(key);
  const values = new Float32Array(rows * columns);
  for (let i = 0; i < rows; i++) {
    for (let j = 0; j < columns; j++) values[transposed ? j * rows + i : i * columns + j] = 2 * uniform() - 1;
  }
  return { values, shape: transposed ? [columns, rows] : [rows, columns] };
}

/** The same two matrices, however they are stored. */
export function operandsOf({ layout, m, n, k }: Product): Operand[] {
  return [operand(m, k, layout === 'TN', 1), operand(k, n, layout === 'NT', 2)];
}

export const gigaflopsOf = ({ m, n, k }: Product): number => (2 * m * n * k) / 1e9;

/** On the active tfjs backend. Each repeat makes a new result. */
export async function tensorProduct(
  product: Product,
  multiply: (a: tf.Tensor, b: tf.Tensor) => tf.Tensor,
  settle: () => Promise<unknown>,
): Promise<Ready> {
  const [a, b] = operandsOf(product).map(({ values, shape }) => tf.tensor(values, shape));
  const first = multiply(a, b);
  return {
    amount: gigaflopsOf(product),
    result: (await first.data<'float32'>()).slice(),
    async run(repeats) {
      for (let i = 0; i < repeats; i++) multiply(a, b).dispose();
      await settle();
    },
    dispose: () => tf.dispose([a, b, first]),
  };
}
