/** Picking rows: of the embedding table, and of activations. */
import * as tf from '@tensorflow/tfjs';
import { activeDevice } from '../backend';
import type { Device } from '../device';
import { fused, trained } from './fused';
import type { Matrix } from './storage';

/** A [vocabulary, width] matrix in shards of rows, since it may exceed what a GPU can bind at once. */
export type Table = readonly Matrix[];

/** The id of each shard's first row. */
export function firstRows(table: Table): number[] {
  return table.map((_, index) => table.slice(0, index).reduce((sum, shard) => sum + shard.rows, 0));
}

export function wholeTable(table: Table): tf.Tensor2D {
  return tf.concat(table.map((shard) => shard.tensor as tf.Tensor2D));
}

/** The rows of `table` at `ids`, which are on the device already. It has no gradient. */
export function lookUp(table: Table, ids: tf.Tensor): tf.Tensor2D {
  const device = activeDevice();
  if (!device) return tf.gather(wholeTable(table), ids);
  const out = device.empty([ids.size, table[0].columns]);
  firstRows(table).forEach((firstRow, index) => {
    const { tensor, format, rows } = table[index];
    device.kernels.gatherRows({ table: tensor, format, firstRow, tableRows: rows, ids, out });
  });
  return out as tf.Tensor2D;
}

export function embed(table: Table, ids: Int32Array): tf.Tensor2D {
  const device = activeDevice();
  const forward = (): tf.Tensor2D => lookUp(table, tf.tensor1d(ids, 'int32'));
  if (!device || !trained(table[0].tensor)) return forward();
  return fused(
    table.map((shard) => shard.tensor),
    () => [forward()],
    (dy) => firstRows(table).map((firstRow, index) => scatter(device, dy, ids, firstRow, table[index].tensor.shape)),
  );
}

/** The rows of a matrix, or the numbers of a vector, at `ids`. */
export function takeRows<T extends tf.Tensor>(x: T, ids: Int32Array): T {
  const device = activeDevice();
  if (!device) return tf.gather(x, tf.tensor1d(ids, 'int32'));
  return fused(
    [x],
    () => {
      const out = device.empty([ids.length, ...x.shape.slice(1)]);
      device.kernels.gatherRows({
        table: x,
        format: 'f32',
        firstRow: 0,
        tableRows: x.shape[0],
        ids: tf.tensor1d(ids, 'int32'),
        out,
      });
      return [out];
    },
    (dy) => [scatter(device, dy, ids, 0, x.shape)],
  );
}

/** Adds each row of `dy` to the row that it was taken from. Sorting first fixes the order of each sum. */
function scatter(device: Device, dy: tf.Tensor, ids: Int32Array, firstRow: number, shape: number[]): tf.Tensor {
  const order = Int32Array.from(ids.keys()).sort((a, b) => ids[a] - ids[b] || a - b);
  const starts = new Int32Array(shape[0] + 1);
  for (let row = 0, entry = 0; row < starts.length; row++) {
    while (entry < ids.length && ids[order[entry]] < firstRow + row) entry++;
    starts[row] = entry;
  }
  const out = device.empty(shape);
  device.kernels.sumRows({ source: dy, order: tf.tensor1d(order, 'int32'), starts: tf.tensor1d(starts, 'int32'), out });
  return out;
}
