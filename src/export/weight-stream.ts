/** A whole model's weights, a tensor at a time, for a file that must list them before it holds them. */
import type { RunConfig } from '../core/config';
import type { ModelSource } from '../core/model-source';
import { EMBEDDING, HEAD } from '../model/head';
import { baseLayout, flatPlaces, type Piece } from '../model/layout';
import { storedNames } from '../model/load';
import type { Shape } from '../model/shape';
import { type Adapter, readMerged } from './merge';
import type { Tensors } from './tensors';

export interface WeightStream {
  /** In the order in which they will come. */
  tensors: { name: string; shape: number[] }[];
  /** Only the embedding and the head may come in several pieces. */
  read(receive: (piece: Piece, values: Float32Array) => Promise<void>): Promise<void>;
}

const TABLE_ROWS = 4096;

export function heldWeights(tensors: Tensors): WeightStream {
  return {
    tensors: [...tensors].map(([name, { shape }]) => ({ name, shape })),
    async read(receive): Promise<void> {
      for (const [name, { shape, values }] of tensors)
        await receive({ name, shape, rows: shape[0], firstRow: 0 }, values);
    },
  };
}

export async function mergedWeights(
  source: ModelSource,
  shape: Shape,
  adapter: Adapter,
  baseWeights: RunConfig['baseWeights'],
): Promise<WeightStream> {
  const layout = baseLayout(shape, TABLE_ROWS);
  const stored = await storedNames(source);
  // A tied model may store its table as the head alone.
  const order = stored.includes(EMBEDDING) ? stored : stored.map((name) => (name === HEAD ? EMBEDDING : name));
  // One that is missing goes last, where the loader refuses the model for it.
  const placeOf = (name: string): number => (order.includes(name) ? order.indexOf(name) : order.length);
  // A piece that is a weight by itself waits for no other.
  const unstacked = layout.flatMap((spec) => spec.pieces.map((piece) => ({ ...spec, pieces: [piece] })));
  return {
    tensors: [...flatPlaces(layout)]
      .map(([name, { shape }]) => ({ name, shape }))
      .sort((a, b) => placeOf(a.name) - placeOf(b.name)),
    read: (receive) => readMerged(source, unstacked, receive, adapter, baseWeights),
  };
}
