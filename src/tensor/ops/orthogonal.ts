import * as tf from '@tensorflow/tfjs';
import { activeDevice } from '../backend';
import { view } from './storage';

/** Muon's polynomial `a·s + b·s³ + c·s⁵`. Five rounds take a singular value from 0.003 or more to between 0.68 and 1.21. */
const [A, B, C] = [3.4445, -4.775, 2.0315];
const ROUNDS = 5;

/** `x` with its singular values brought near one, by Newton–Schulz iteration. None may be above one. */
export function orthogonalise(x: tf.Tensor2D): tf.Tensor2D {
  const device = activeDevice();
  const [rows, columns] = x.shape;
  const wide = rows <= columns;
  const [short, long] = wide ? [rows, columns] : [columns, rows];

  /** `scale · a·b + residual`, of the shape [m, n]. */
  function product(a: Operand, b: Operand, [m, k, n]: number[], scale: number, residual?: tf.Tensor): tf.Tensor2D {
    if (!device) return tf.add(tf.matMul(a[0], b[0], a[1], b[1]).mul(scale), residual ?? 0);
    const c = device.empty([m, n]);
    device.kernels.matmul({ a: view(...a), b: view(...b), c: view(c), m, n, k, scale, residual });
    return c as tf.Tensor2D;
  }

  // Each round's factor `a` is kept aside, so that a round is three products and nothing else.
  return tf.tidy(() => {
    let y = x;
    for (let round = 0; round < ROUNDS; round++) {
      const gram = product([y, !wide], [y, wide], [short, long, short], B * A ** (2 * round));
      const both = product([gram], [gram], [short, short, short], C / B ** 2, gram);
      y = wide
        ? product([both], [y], [short, short, long], 1 / A, y)
        : product([y], [both], [long, short, short], 1 / A, y);
    }
    return y.mul(A ** ROUNDS);
  });
}

type Operand = [tensor: tf.Tensor, transposed?: boolean];
