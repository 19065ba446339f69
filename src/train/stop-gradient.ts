import * as tf from '@tensorflow/tfjs';

/** tfjs has no such op. Methods are handed this one, so that listing them does not load tfjs. */
export function stopGradient(tensor: tf.Tensor1D): tf.Tensor1D {
  const constant = tf.customGrad((x) => ({
    value: (x as tf.Tensor).clone(),
    gradFunc: (dy: tf.Tensor) => tf.zerosLike(dy),
  }));
  return constant(tensor) as tf.Tensor1D;
}
