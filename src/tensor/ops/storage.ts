/** Making tensors that last, and changing them in place. */
import * as tf from '@tensorflow/tfjs';
import { activeDevice } from '../backend';
import { bytesOf, widen } from '../formats';
import type { Copy, Format, View } from '../kernels';

/** A weight matrix. A packed one is a vector of int32 in `tensor`. */
export interface Matrix {
  tensor: tf.Tensor;
  format: Format;
  /** A `rounded` matrix is held twice: in `tensor` for a layer's output, and here for its input's gradient. */
  backward?: tf.Tensor;
  rows: number;
  columns: number;
  /** Multiplies every product with the matrix, at no cost. Rows that are looked up are not scaled. */
  scale?: number;
}

/** A whole two-dimensional tensor as an operand of a product. */
export function view(tensor: tf.Tensor, transposed = false): View {
  return { tensor, offset: 0, stride: tensor.size / tensor.shape[0], transposed };
}

export function weightView({ tensor, backward, format, columns }: Matrix, transposed = false): View {
  return { tensor: transposed ? tensor : (backward ?? tensor), offset: 0, stride: columns, transposed, format };
}

/** A frozen matrix from the bytes of its rows. It stays packed, except on `reference`. Only the last piece may end within a group. */
export function frozenMatrix(pieces: readonly Uint8Array[], format: Format, rows: number, columns: number): Matrix {
  const device = activeDevice();
  if (!device) {
    const tensor = tf.tidy(() =>
      tf
        .concat(pieces.map((piece) => widen(piece, format)))
        .slice(0, rows * columns)
        .reshape([rows, columns]),
    );
    return { tensor, format: 'f32', rows, columns };
  }
  const words = pieces.reduce((sum, piece) => sum + piece.length / 4, 0);
  const tensor =
    format === 'f32' ? device.empty([rows, columns], 'float32', true) : device.empty([words], 'int32', true);
  let offset = 0;
  for (const piece of pieces) {
    device.write(tensor, piece, offset);
    offset += piece.length;
  }
  return { tensor, format, rows, columns };
}

/** A tensor to be changed in place, of undefined content. */
export function mutable(shape: number[], dtype: 'float32' | 'int32' = 'float32'): tf.Variable {
  return tf.tidy(() =>
    tf.variable(activeDevice()?.empty(shape, dtype, true) ?? tf.zeros(shape, dtype), dtype === 'float32'),
  );
}

/** Overwrites the start of `target`, or all of it. */
export function assign(target: tf.Variable, values: Float32Array | Int32Array): void {
  const device = activeDevice();
  if (device) {
    device.write(target, bytesOf(values), 0);
    return;
  }
  const whole = (values.length < target.size ? target.dataSync() : values).slice();
  whole.set(values);
  tf.tidy(() => target.assign(tf.tensor(whole, target.shape, target.dtype)));
}

export function copy(args: Copy & { target: tf.Variable }): void {
  const device = activeDevice();
  if (device) {
    device.kernels.copy(args);
    return;
  }
  const { source, sourceOffset, target, targetOffset, count, accumulate } = args;
  tf.tidy(() => {
    const whole = target.flatten();
    const piece = source.flatten().slice(sourceOffset, count);
    const placed = accumulate ? piece.add<tf.Tensor1D>(whole.slice(targetOffset, count)) : piece;
    target.assign(
      tf.concat([whole.slice(0, targetOffset), placed, whole.slice(targetOffset + count)]).reshape(target.shape),
    );
  });
}
