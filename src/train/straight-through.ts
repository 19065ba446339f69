import * as tf from '@tensorflow/tfjs';
import type { Now } from '../rl/method';

/** Methods are handed this, so that listing them does not load tfjs. */
export const straightThrough: Now['straightThrough'] = (tensor, change) => {
  const op = tf.customGrad((x) => ({ value: change(x as tf.Tensor1D), gradFunc: (dy: tf.Tensor) => dy }));
  return op(tensor) as tf.Tensor1D;
};

/** Has the value of `tensor`, and passes no gradient on to it. */
export function detached(tensor: tf.Tensor1D): tf.Tensor1D {
  return tensor.sub(straightThrough(tensor, (own) => own.zerosLike()));
}
