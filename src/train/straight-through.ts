import * as tf from '@tensorflow/tfjs';
import type { Now } from '../rl/method';

/** Methods are handed this, so that listing them does not load tfjs. */
export const straightThrough: Now['straightThrough'] = (tensor, change) => {
  const op = tf.customGrad((x) => ({ value: change(x as tf.Tensor1D), gradFunc: (dy: tf.Tensor) => dy }));
  return op(tensor) as tf.Tensor1D;
};
