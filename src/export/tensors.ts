/** Named tensors: out of a checkpoint's flat array, and into a safetensors file. */
import { InputError } from '../core/errors';
import { countOf, flatPlaces, type WeightSpec } from '../model/layout';
import { bytesOf } from '../tensor/formats';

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

/** In f32, as the parts of one file. */
export function safetensors(tensors: Tensors): Uint8Array[] {
  const header: Record<string, object> = { __metadata__: { format: 'pt' } };
  let end = 0;
  for (const [name, { shape, values }] of tensors) {
    header[name] = { dtype: 'F32', shape, data_offsets: [end, end + values.byteLength] };
    end += values.byteLength;
  }
  const json = JSON.stringify(header);
  const text = new TextEncoder().encode(json.padEnd(8 * Math.ceil(json.length / 8)));
  const length = bytesOf(BigUint64Array.of(BigInt(text.length)));
  return [length, text, ...[...tensors.values()].map(({ values }) => bytesOf(values))];
}
