/** The transformer, written once for every backend, for learning and for decoding. */
import * as tf from '@tensorflow/tfjs';
import type { Projection, Rotary } from '../tensor/kernels';
import type { Table } from '../tensor/ops/gather';
import { type Linear, linear } from '../tensor/ops/linear';
import { rmsNorm } from '../tensor/ops/norm';
import { swiglu } from '../tensor/ops/swiglu';
import type { LinearName } from './layout';
import type { Shape } from './shape';

export interface Block extends Record<LinearName, Linear> {
  attentionNorm: tf.Tensor;
  headNorm?: tf.Tensor;
  mlpNorm: tf.Tensor;
}

export interface Transformer {
  shape: Shape;
  embedding: Table;
  blocks: Block[];
  finalNorm: tf.Tensor;
  head: Table;
  critic?: Linear;
  /** [positions, cosines then sines] */
  angles: tf.Tensor;
}

/** Where the rows stand and what they see: each other in a prefix tree, or the KV cache. */
export interface Context {
  positions: tf.Tensor;
  /** Applies `rotary` to the queries and keys, and attends. */
  attend(qkv: tf.Tensor2D, layer: number, rotary: Rotary, project?: Projection): tf.Tensor2D;
}

export function runBlock(
  { shape, blocks, angles }: Transformer,
  layer: number,
  x: tf.Tensor2D,
  context: Context,
): tf.Tensor2D {
  const { epsilon } = shape;
  const block = blocks[layer];
  const rotary = { positions: context.positions, angles, gain: block.headNorm, epsilon };
  const [rows] = x.shape;
  return tf.tidy(() => {
    // [rows, (query + 2 · keyValue) · size]
    const qkv = linear(rows, (project) => rmsNorm(x, block.attentionNorm, epsilon, { project }), block.qkv);
    const h = linear(rows, (project) => context.attend(qkv, layer, rotary, project), block.out, x); // [rows, width]
    // [rows, 2 · inner]
    const gateUp = linear(rows, (project) => rmsNorm(h, block.mlpNorm, epsilon, { project }), block.gateUp);
    return linear(rows, (project) => swiglu(gateUp, project), block.down, h);
  });
}

/** Every block in turn, off the tape. It disposes of `embedded`. */
export function runBlocks(model: Transformer, embedded: tf.Tensor2D, context: Context): tf.Tensor2D {
  return model.blocks.reduce((x, _, layer) => {
    const y = runBlock(model, layer, x, context);
    x.dispose();
    return y;
  }, embedded);
}

export function finalNorm(model: Transformer, x: tf.Tensor2D): tf.Tensor2D {
  return rmsNorm(x, model.finalNorm, model.shape.epsilon);
}

/** Angles are rounded to f32 as transformers rounds them, which shows at large positions. */
export function rotaryAngles({ frequencies }: Shape, positions: number): tf.Tensor2D {
  const half = frequencies.length;
  const table = new Float32Array(positions * 2 * half);
  for (let position = 0; position < positions; position++) {
    frequencies.forEach((frequency, pair) => {
      const angle = Math.fround(position * Math.fround(frequency));
      table[2 * half * position + pair] = Math.cos(angle);
      table[2 * half * position + half + pair] = Math.sin(angle);
    });
  }
  return tf.tensor2d(table, [positions, 2 * half]);
}
