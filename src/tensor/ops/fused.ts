/**
 * How a fused op joins tfjs's tape. Each op in this folder has a body of stock tfjs ops for `reference`, which the tape
 * differentiates by itself, and a body of kernels for the other two, with its gradient written beside it.
 */
import * as tf from '@tensorflow/tfjs';

type Maybe = tf.Tensor | undefined;

/** The weight itself if it is trained. Frozen weights are plain tensors, and get no gradient. */
export function trained(weight: Maybe): Maybe {
  return weight instanceof tf.Variable ? weight : undefined;
}

/**
 * `forward` gives the result and then whatever `backward` needs. `backward` gives a gradient for each of `sources`
 * that is defined, in the same order.
 */
export function fused<T extends tf.Tensor>(
  sources: readonly Maybe[],
  forward: () => [value: tf.Tensor, ...saved: tf.Tensor[]],
  backward: (dy: tf.Tensor, saved: tf.Tensor[]) => Maybe[],
): T {
  // tfjs's bookkeeping would take a tenth of the time of decoding one row.
  if (!tf.engine().isTapeOn()) return tf.tidy(() => forward()[0]) as T;
  const op = tf.customGrad((...args) => {
    const [value, ...needed] = forward();
    (args.at(-1) as tf.GradSaveFunc)(needed);
    return {
      value,
      gradFunc: (dy: tf.Tensor, saved: tf.Tensor[]): tf.Tensor[] => {
        const gradients = tf.tidy(() => backward(dy, saved).filter((_, i) => sources[i]) as tf.Tensor[]);
        // The tape would hold these until the whole backward pass ends, which doubles its memory.
        tf.dispose([dy, saved]);
        return gradients;
      },
    };
  });
  return op(...sources.filter((source) => source !== undefined)) as T;
}
