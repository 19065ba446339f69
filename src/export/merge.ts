/** Streams a base model's weights out again, with an adapter added in. */
import type { RunConfig } from '../core/config';
import type { ModelSource } from '../core/model-source';
import { baseLayout, type Piece, type WeightSpec } from '../model/layout';
import { loadWeights } from '../model/load';
import type { Shape } from '../model/shape';
import { widen } from '../tensor/formats';
import type { Tensor, Tensors } from './tensors';
import type { WeightFiles } from './weight-files';

export interface Adapter {
  tensors: Tensors;
  rank: number;
  alpha: number;
}

/** `weight += scale · up · down`, with each row summed in f64 and rounded once. */
function addProduct(weight: Float32Array, up: Tensor, down: Tensor, scale: number): void {
  const [[rank, inputs], factors] = [down.shape, down.values];
  const sum = new Float64Array(inputs);
  for (let row = 0; row < up.shape[0]; row++) {
    sum.set(weight.subarray(row * inputs, (row + 1) * inputs));
    for (let k = 0; k < rank; k++) {
      const factor = scale * up.values[row * rank + k];
      for (let i = 0, at = k * inputs; i < inputs; i++) sum[i] += factor * factors[at + i];
    }
    weight.set(sum, row * inputs);
  }
}

/**
 * The result is f32: rounding to bf16 would lose most of a small update. The base is rounded to `baseWeights` first, as
 * it was in training, so that the result is the model that was measured.
 */
export async function readMerged(
  source: ModelSource,
  layout: readonly WeightSpec[],
  receive: (piece: Piece, values: Float32Array) => Promise<void>,
  adapter?: Adapter,
  baseWeights: RunConfig['baseWeights'] = 'original',
): Promise<void> {
  await loadWeights(source, {
    baseWeights,
    plan: () => layout,
    async receive({ pieces, columns }, loaded) {
      for (const [index, piece] of pieces.entries()) {
        const values = widen(loaded[index].bytes, loaded[index].format).subarray(0, piece.rows * columns);
        const [down, up] = ['A', 'B'].map((side) =>
          adapter?.tensors.get(piece.name.replace(/\.weight$/, `.lora_${side}.weight`)),
        );
        if (adapter && down && up) addProduct(values, up, down, adapter.alpha / adapter.rank);
        await receive(piece, values);
      }
    },
  });
}

export function mergeInto(
  files: WeightFiles,
  source: ModelSource,
  shape: Shape,
  adapter?: Adapter,
  baseWeights?: RunConfig['baseWeights'],
): Promise<void> {
  const add = (piece: Piece, values: Float32Array): Promise<void> =>
    files.add(piece.name, { shape: piece.shape, values });
  return readMerged(source, baseLayout(shape, shape.vocabulary), add, adapter, baseWeights);
}
