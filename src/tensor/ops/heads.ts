import * as tf from '@tensorflow/tfjs';
import type { Heads } from '../kernels';

/** Queries, keys and values, each [rows, heads, size]. For the `reference` bodies. */
export function splitHeads(qkv: tf.Tensor2D, { query, keyValue, size }: Heads): tf.Tensor3D[] {
  return tf.split(qkv.reshape([qkv.shape[0], -1, size]), [query, keyValue, keyValue], 1);
}

export function joinHeads(parts: tf.Tensor[]): tf.Tensor2D {
  return tf.concat(parts, 1).reshape([parts[0].shape[0], -1]);
}
