/** The transformer, written once for every backend, for learning and for decoding. */
import * as tf from '@tensorflow/tfjs';
import type { Projection, Rotary } from '../tensor/kernels';
import type { Table } from '../tensor/ops/gather';
import { type CheapInput, type InputOp, type Linear, linear } from '../tensor/ops/linear';
import { rmsNorm } from '../tensor/ops/norm';
import { swiglu } from '../tensor/ops/swiglu';
import { foldScalars } from './folding';
import type { LinearName } from './layout';
import type { Shape } from './shape';

export interface Block extends Record<LinearName, Linear> {
  attentionNorm: tf.Tensor;
  headNorm?: tf.Tensor;
  mlpNorm: tf.Tensor;
}

export interface Transformer {
  shape: Shape;
  /** The epsilon of the norms that read the residual stream; see `folding.ts`. */
  streamEpsilon: number;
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

function normed({ streamEpsilon }: Transformer, source: tf.Tensor2D, gain: tf.Tensor): CheapInput {
  return { source, make: (x, project) => rmsNorm(x, gain, streamEpsilon, { project }) };
}

/** A block's attention, as the input of its output layer. */
function attending(model: Transformer, layer: number, x: tf.Tensor2D, context: Context): InputOp {
  const { shape, blocks, angles } = model;
  const block = blocks[layer];
  const rotary = { positions: context.positions, angles, gain: block.headNorm, epsilon: shape.epsilon };
  // [rows, (query + 2 · keyValue) · size]
  const qkv = linear(x.shape[0], normed(model, x, block.attentionNorm), block.qkv);
  return (project) => context.attend(qkv, layer, rotary, project);
}

export function runBlock(model: Transformer, layer: number, x: tf.Tensor2D, context: Context): tf.Tensor2D {
  const block = model.blocks[layer];
  const [rows] = x.shape;
  return tf.tidy(() => {
    const h = linear(rows, attending(model, layer, x, context), block.out, x); // [rows, width]
    // [rows, 2 · inner]
    const gateUp = linear(rows, normed(model, h, block.mlpNorm), block.gateUp);
    return linear(rows, { source: gateUp, make: swiglu }, block.down, h);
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

/** For rows that predict nothing: it ends once the last block's attention has had their keys and values. */
export function runToLastAttention(model: Transformer, embedded: tf.Tensor2D, context: Context): void {
  const earlier = model.blocks.slice(0, -1);
  attending(model, earlier.length, runBlocks({ ...model, blocks: earlier }, embedded, context), context)();
}

export function finalNorm(model: Transformer, x: tf.Tensor2D): tf.Tensor2D {
  return rmsNorm(x, model.finalNorm, model.streamEpsilon);
}

/** Angles are rounded to f32 as transformers rounds them, which shows at large positions. */
export function rotaryAngles(shape: Shape, positions: number): tf.Tensor2D {
  const { frequencies } = shape;
  const { rotationScale } = foldScalars(shape);
  const half = frequencies.length;
  const table = new Float32Array(positions * 2 * half);
  for (let position = 0; position < positions; position++) {
    frequencies.forEach((frequency, pair) => {
      const angle = Math.fround(position * Math.fround(frequency));
      table[2 * half * position + pair] = rotationScale * Math.cos(angle);
      table[2 * half * position + half + pair] = rotationScale * Math.sin(angle);
    });
  }
  return tf.tensor2d(table, [positions, 2 * half]);
}
