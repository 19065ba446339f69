/** Turns a loaded model's frozen matrices into the operands of integer products. */
import * as tf from '@tensorflow/tfjs';
import { uniformStream } from '../core/seed';
import { activeDevice, type Backend } from '../tensor/backend';
import type { IntegerKernels } from '../tensor/kernels';
import { treeAttention } from '../tensor/ops/attention';
import { embed } from '../tensor/ops/gather';
import { rope } from '../tensor/ops/rope';
import { type Matrix, weightView } from '../tensor/ops/storage';
import { type Block, type Context, finalNorm, rotaryAngles, runBlock, type Transformer } from './transformer';

/** A model's large channels are much the same for any text, so a few random tokens find them. */
const CALIBRATION_TOKENS = 48;
const LAYERS = ['qkv', 'out', 'gateUp', 'down'] as const;

/** For each column, the sum of its shares of the rows' squares. Shares, since the first token's row is often huge. */
function squaresByColumn(x: tf.Tensor2D): Float32Array {
  const [rows, columns] = x.shape;
  const values = x.dataSync();
  const squares = new Float32Array(columns);
  for (let row = 0; row < rows; row++) {
    const line = values.subarray(row * columns, (row + 1) * columns);
    let total = Number.MIN_VALUE;
    for (const value of line) total += value * value;
    for (let column = 0; column < columns; column++) squares[column] += (line[column] * line[column]) / total;
  }
  return squares;
}

function rounded({ roundOperand }: IntegerKernels, matrix: Matrix, inputSquares?: Float32Array): Matrix {
  const { rows, columns } = matrix;
  const tensor = roundOperand({ b: weightView(matrix, true), n: rows, k: columns }, inputSquares);
  const backward = roundOperand({ b: weightView(matrix), n: columns, k: rows });
  return { ...matrix, format: 'rounded', tensor, backward };
}

/**
 * Changes `model` in place, block by block, so that it never holds its weights in both forms. The adapter is still zero,
 * so the result depends on the base alone. `own` is given each new matrix, for the caller to dispose of.
 */
export async function roundFrozenWeights(
  model: Transformer,
  backend: Backend,
  own: (matrix: Matrix) => void,
  signal?: AbortSignal,
): Promise<void> {
  const kernels = activeDevice()?.integer as IntegerKernels;
  const { heads, vocabulary, tied } = model.shape;
  const replace = (matrix: Matrix, inputSquares: Float32Array | undefined, keep = false): Matrix => {
    const result = rounded(kernels, matrix, inputSquares);
    own(result);
    if (!keep) matrix.tensor.dispose();
    return result;
  };
  const random = uniformStream(1);
  const tokens = Int32Array.from({ length: CALIBRATION_TOKENS }, () => Math.floor(random() * vocabulary));
  const [positions, subtreeEnd] = [tokens.map((_, i) => i), tokens.map(() => tokens.length)].map((values) =>
    tf.tensor1d(values, 'int32'),
  );
  const context: Context = {
    positions,
    attend: (qkv, _layer, rotary, project) => treeAttention(rope(qkv, heads, rotary), heads, subtreeEnd, project),
  };
  // The model's own table ends at `rollout.maxTokens`, on which the result must not depend.
  const angles = rotaryAngles(model.shape, CALIBRATION_TOKENS);
  let x = tf.tidy(() => embed(model.embedding, tokens));
  try {
    for (const block of model.blocks) {
      const seen = new Map<string, Float32Array>();
      const observed: Block = { ...block };
      for (const name of LAYERS)
        observed[name] = { ...block[name], observe: (input) => seen.set(name, squaresByColumn(input)) };
      const input = x;
      x = runBlock({ ...model, angles, blocks: [observed] }, 0, input, context);
      input.dispose();
      for (const name of LAYERS) block[name].weight = replace(block[name].weight, seen.get(name));
      await backend.pause();
      signal?.throwIfAborted();
    }
    const squares = tf.tidy(() => squaresByColumn(finalNorm(model, x)));
    model.head = model.head.map((shard) => replace(shard, squares, tied));
  } finally {
    tf.dispose([x, positions, subtreeEnd, angles]);
  }
}
