/** From loaded weights to a transformer. */
import * as tf from '@tensorflow/tfjs';
import type { RunConfig } from '../core/config';
import { bytesOf, widen } from '../tensor/formats';
import type { Linear } from '../tensor/ops/linear';
import { frozenMatrix, type Matrix } from '../tensor/ops/storage';
import { foldScalars } from './folding';
import { type LinearName, type LinearSpec, linearSpecs, type WeightSpec } from './layout';
import type { LoadedPiece } from './load';
import type { Shape } from './shape';
import { rotaryAngles, type Transformer } from './transformer';

/** By the keys of their specs. */
export type Weights = Map<string, Matrix>;

export function disposeWeights(weights: Weights): void {
  tf.dispose([...weights.values()].map(({ tensor, backward }) => [tensor, backward]));
}

/** Matrices stay as they were read. Vectors, and matrices stacked from mixed formats, become f32. */
export function freeze({ kind, rows, columns }: WeightSpec, pieces: LoadedPiece[]): Matrix {
  const [{ format }] = pieces;
  if (kind === 'matrix' && pieces.every((piece) => piece.format === format)) {
    return frozenMatrix(
      pieces.map((piece) => piece.bytes),
      format,
      rows,
      columns,
    );
  }
  const matrix = frozenMatrix(
    pieces.map((piece) => bytesOf(widen(piece.bytes, piece.format))),
    'f32',
    rows,
    columns,
  );
  if (kind === 'matrix') return matrix;
  const tensor = matrix.tensor.flatten();
  matrix.tensor.dispose();
  return { ...matrix, tensor };
}

/** Without an adapter. */
export function assemble(shape: Shape, weights: Weights, positions: number): Transformer {
  const { streamEpsilon, branchScale, headScale } = foldScalars(shape);
  const optional = (key: string): tf.Tensor | undefined => weights.get(key)?.tensor;
  const matrix = (key: string): Matrix => weights.get(key) as Matrix;
  const table = (name: string): Matrix[] =>
    [...weights.keys()].filter((key) => key.startsWith(`${name}.`)).map((_, shard) => matrix(`${name}.${shard}`));
  const linear = ({ key }: LinearSpec, scale = 1): Linear => ({
    weight: { ...matrix(key), scale },
    bias: optional(`${key}.bias`),
  });
  return {
    shape,
    streamEpsilon,
    embedding: table('embedding'),
    blocks: Array.from({ length: shape.layers }, (_, layer) => {
      const { qkv, out, gateUp, down } = linearSpecs(shape, layer);
      return {
        attentionNorm: matrix(`${layer}.attentionNorm`).tensor,
        qkv: linear(qkv),
        headNorm: optional(`${layer}.headNorm`),
        out: linear(out, branchScale),
        mlpNorm: matrix(`${layer}.mlpNorm`).tensor,
        gateUp: linear(gateUp),
        down: linear(down, branchScale),
      };
    }),
    finalNorm: matrix('finalNorm').tensor,
    head: table(shape.tied ? 'embedding' : 'head').map((shard) => ({ ...shard, scale: headScale })),
    critic: weights.has('critic') ? { weight: matrix('critic'), bias: optional('critic.bias') } : undefined,
    angles: rotaryAngles(shape, positions),
  };
}

/** Shares every weight of `base`, and adds the adapter that is among `weights`, if one is. */
export function adapted(base: Transformer, weights: Weights, { rank, alpha }: RunConfig['lora']): Transformer {
  const blocks = base.blocks.map((block, layer) => {
    const own = { ...block };
    for (const [name, { key, parts }] of Object.entries(linearSpecs(base.shape, layer))) {
      const [down, up] = ['loraDown', 'loraUp'].map((half) => weights.get(`${key}.${half}`)?.tensor);
      const linear = block[name as LinearName];
      const scale = (linear.weight.scale ?? 1) * (alpha / rank);
      const lora = down && up && { down, up, rank, scale, parts: parts.map((part) => part.outputs) };
      own[name as LinearName] = { ...linear, lora };
    }
    return own;
  });
  return { ...base, blocks };
}
