/** A worker that multiplies matrices with one engine. */
import * as tf from '@tensorflow/tfjs';
import { expose } from 'comlink';
import { uniformStream } from '../src/core/seed';
import { ENGINES, type Engine } from './engines';
import type { ContenderName, Problem } from './plan';

let engine: Engine;
let operands: tf.Tensor[] = [];
let multiply: () => tf.Tensor;

/** The same matrix for every contender, however it is stored. */
function operand(rows: number, columns: number, transposed: boolean, key: number): tf.Tensor {
  const uniform = uniformStream(key);
  const values = new Float32Array(rows * columns);
  for (let i = 0; i < rows; i++) {
    for (let j = 0; j < columns; j++) values[transposed ? j * rows + i : i * columns + j] = 2 * uniform() - 1;
  }
  return tf.tensor(values, transposed ? [columns, rows] : [rows, columns]);
}

const contender = {
  async open(name: ContenderName, threads: number): Promise<string> {
    engine = await ENGINES[name](threads);
    return engine.description;
  },

  /** Gives the product, for comparing. */
  async prepare(asked: Problem): Promise<Float32Array> {
    const problem = engine.untransposed ? { ...asked, layout: 'NN' as const } : asked;
    const { layout, m, n, k } = problem;
    tf.dispose(operands);
    operands = [operand(m, k, layout === 'TN', 1), operand(k, n, layout === 'NT', 2)];
    multiply = (): tf.Tensor => engine.multiply(operands[0], operands[1], problem);
    const result = multiply();
    const values = (await result.data<'float32'>()).slice();
    result.dispose();
    return values;
  },

  async time(repeats: number): Promise<number> {
    const start = performance.now();
    for (let i = 0; i < repeats; i++) multiply().dispose();
    await engine.settle();
    return performance.now() - start;
  },
};

export type Contender = typeof contender;

expose(contender);
