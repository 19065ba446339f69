import * as tf from '@tensorflow/tfjs';
import { activeDevice } from '../backend';
import type { Heads, Rotary } from '../kernels';
import { fused } from './fused';
import { joinHeads, splitHeads } from './heads';
import { rmsNorm } from './norm';

/**
 * Rotary positions on the queries and keys, which are normed first if there is a gain. A row of `angles` holds a
 * position's cosines, then its sines.
 */
export function rope(plain: tf.Tensor2D, heads: Heads, { positions, angles, gain, epsilon }: Rotary): tf.Tensor2D {
  const qkv = gain ? rmsNorm(plain, gain, epsilon, { heads }) : plain;
  const device = activeDevice();
  if (!device) return reference(qkv, heads, positions, angles);
  const turn = (source: tf.Tensor, inverse: boolean): tf.Tensor => {
    const out = device.empty(qkv.shape);
    device.kernels.rope({ qkv: source, heads, positions, angles, inverse, out });
    return out;
  };
  return fused(
    [qkv],
    () => [turn(qkv, false)],
    (dy) => [turn(dy, true)],
  );
}

function reference(qkv: tf.Tensor2D, heads: Heads, positions: tf.Tensor, angles: tf.Tensor): tf.Tensor2D {
  const [cos, sin] = tf.split(tf.gather(angles, positions).expandDims(1), 2, 2); // [rows, 1, size / 2]
  const turn = (pairs: tf.Tensor3D): tf.Tensor => {
    const [x, y] = tf.split(pairs, 2, 2);
    return tf.concat([x.mul(cos).sub(y.mul(sin)), x.mul(sin).add(y.mul(cos))], 2);
  };
  const [queries, keys, values] = splitHeads(qkv, heads);
  return joinHeads([turn(queries), turn(keys), values]);
}
