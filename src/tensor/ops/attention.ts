import * as tf from '@tensorflow/tfjs';
import { activeDevice } from '../backend';
import type { CacheAccess, Heads, Projection } from '../kernels';
import { projectApart } from '../projection';
import { fused } from './fused';
import { splitHeads } from './heads';
import { rope } from './rope';

/** Attention over a forest of prefix trees in depth-first order: row i sees row j when `j <= i < subtreeEnd[j]`. */
export function treeAttention(
  qkv: tf.Tensor2D,
  heads: Heads,
  subtreeEnd: tf.Tensor,
  project?: Projection,
): tf.Tensor2D {
  const rows = qkv.shape[0];
  const device = activeDevice();
  if (!device) {
    const [queries, keys, values] = splitHeads(qkv, heads);
    const j = tf.range(0, rows, 1, 'int32');
    const i = j.expandDims(1);
    return maskedAttention(queries, keys, values, tf.logicalAnd(j.lessEqual(i), i.less(subtreeEnd)));
  }
  return fused(
    [qkv],
    () => {
      const out = device.empty([rows, heads.query * heads.size]);
      const logSums = device.empty([rows, heads.query]);
      device.kernels.attention({ qkv, heads, subtreeEnd, out, logSums });
      projectApart(device.kernels.matmul, out, project);
      return [out, qkv, out, logSums];
    },
    (dOut, [input, out, logSums]) => {
      const dQkv = device.empty(qkv.shape);
      device.kernels.attentionGrad({ qkv: input, heads, subtreeEnd, out, logSums, dOut, dQkv });
      return [dQkv];
    },
  );
}

/** Gives the rows their positions, adds them to the KV cache and attends over it. It has no gradient. */
export function cachedAttention(access: CacheAccess & { cache: tf.Variable }, project?: Projection): tf.Tensor2D {
  const device = activeDevice();
  if (!device) return cachedReference(access);
  const out = device.empty([access.qkv.shape[0], access.heads.query * access.heads.size]);
  device.kernels.cachedAttention({ ...access, turned: device.empty(access.qkv.shape), out, project });
  return out as tf.Tensor2D;
}

function maskedAttention(queries: tf.Tensor, keys: tf.Tensor, values: tf.Tensor, visible: tf.Tensor): tf.Tensor2D {
  const [rows, count, size] = queries.shape as [number, number, number];
  const group = count / (keys.shape[1] as number);
  const headOf = (tensor: tf.Tensor, head: number): tf.Tensor => tensor.slice([0, head], [-1, 1]).squeeze([1]);
  const mask = visible.logicalNot().toFloat().mul(-1e30); // [rows, keys]
  const mixed = Array.from({ length: count }, (_, head) => {
    const shared = Math.floor(head / group);
    const scores = tf.matMul(headOf(queries, head), headOf(keys, shared), false, true).div(Math.sqrt(size));
    return tf.matMul(tf.softmax(scores.add(mask)), headOf(values, shared));
  });
  return tf.concat(mixed, 1).reshape([rows, count * size]);
}

function cachedReference(access: CacheAccess & { cache: tf.Variable }): tf.Tensor2D {
  const { heads, cache } = access;
  const [tables, starts, positions] = [access.tables, access.tableStart, access.positions].map((t) => t.dataSync());
  const contexts = Array.from(starts, (start, row) => Array.from(tables.subarray(start, start + positions[row] + 1)));
  // A copy, since a GPU backend moves what it computes on, and the next layer reads the positions again.
  const rotary = { ...access, positions: tf.tensor1d(positions.slice(), 'int32') };
  const [queries, keys, values] = splitHeads(rope(access.qkv as tf.Tensor2D, heads, rotary), heads);
  const ownSlots = tf.tensor2d(
    contexts.map((slots) => slots.slice(-1)),
    undefined,
    'int32',
  );
  cache.assign(tf.tensorScatterUpdate(cache, ownSlots, tf.concat([keys, values], 1).reshape([contexts.length, -1])));
  const used = [...new Set(contexts.flat())];
  const visible = contexts.map((slots) => new Set(slots)).map((slots) => used.map((slot) => slots.has(slot)));
  const [pastKeys, pastValues] = tf.split(tf.gather(cache, used).reshape([used.length, -1, heads.size]), 2, 1);
  return maskedAttention(queries, pastKeys, pastValues, tf.tensor2d(visible));
}
