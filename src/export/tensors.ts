/** Named tensors, out of a checkpoint's flat array. */
import { InputError } from '../core/errors';
import { countOf, flatPlaces, type WeightSpec } from '../model/layout';

export interface Tensor {
  shape: number[];
  values: Float32Array;
}

export type Tensors = Map<string, Tensor>;

export const sizeOf = (shape: readonly number[]): number => shape.reduce((a, b) => a * b, 1);

/** Views of `weights`. The `following` numbers after them, a critic's, are left out. */
export function tensorsIn(weights: Float32Array, specs: readonly WeightSpec[], following: number): Tensors {
  const expected = countOf(specs) + following;
  if (weights.length !== expected) {
    throw new InputError(
      `The checkpoint has ${weights.length} weights, but the run's model trains ${expected}. Put back the model that it was trained on.`,
    );
  }
  return new Map(
    [...flatPlaces(specs)].map(([name, { offset, shape }]) => [
      name,
      { shape, values: weights.subarray(offset, offset + sizeOf(shape)) },
    ]),
  );
}
