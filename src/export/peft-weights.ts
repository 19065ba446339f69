/** Reads a PEFT adapter's tensors into the flat array of a checkpoint. */
import { InputError } from '../core/errors';
import type { ModelSource } from '../core/model-source';
import { SafetensorsReader } from '../core/safetensors';
import { derive, uniformStream } from '../core/seed';
import { countOf, type WeightSpec } from '../model/layout';
import { BYTES, widen } from '../tensor/formats';
import { ADAPTER_WEIGHTS, KEY_PREFIX } from './peft';
import { type Tensors, tensorsIn } from './tensors';

const FORMATS = ['f32', 'bf16', 'f16'] as const;

/** Fills in those of `tensors` that the file has, and returns their names. */
async function readInto(tensors: Tensors, reader: SafetensorsReader, place: string): Promise<Set<string>> {
  const found = new Set<string>();
  for (const { name: key, dtype, shape, start, end } of await reader.entries()) {
    const refuse = (cause: string): InputError => new InputError(`${place}: ${key} ${cause}`);
    const name = key.slice(KEY_PREFIX.length);
    const tensor = key.startsWith(KEY_PREFIX) ? tensors.get(name) : undefined;
    if (!tensor) {
      throw refuse(
        "has no place in this model. Rehearse adapts only the linear layers of its blocks: check the base model and the adapter's target_modules.",
      );
    }
    const format = FORMATS.find((each) => each === dtype.toLowerCase());
    if (!format) throw refuse(`is stored as ${dtype}. Save the adapter in f32, bf16 or f16.`);
    if (String(shape) !== String(tensor.shape) || end - start !== tensor.values.length * BYTES[format])
      throw refuse(
        `has shape [${shape}], but this model and rank need [${tensor.shape}]. Name the adapter's own base model.`,
      );
    tensor.values.set(widen(await reader.read(start, end - start), format));
    if (!tensor.values.every(Number.isFinite))
      throw refuse('holds a number that is not finite. Give an earlier checkpoint.');
    found.add(name);
  }
  await reader.finish();
  return found;
}

/**
 * A layer that the adapter leaves alone starts as in a new run, with B zero and A random, so that it changes nothing and
 * can still learn. The `following` numbers, a critic's, are zero.
 */
export async function readPeftWeights(
  adapter: ModelSource,
  specs: readonly WeightSpec[],
  following: number,
  seed: number,
): Promise<Float32Array> {
  const stream = await adapter.stream(ADAPTER_WEIGHTS);
  if (!stream)
    throw new InputError(
      `${adapter.name} has no ${ADAPTER_WEIGHTS}. A pickled adapter_model.bin is not read: save it again as safetensors.`,
    );
  const place = `${adapter.name}: ${ADAPTER_WEIGHTS}`;
  const weights = new Float32Array(countOf(specs) + following);
  const tensors = tensorsIn(weights, specs, following);
  const reader = new SafetensorsReader(place, stream);
  const found = await readInto(tensors, reader, place).finally(() => reader.close());
  if (found.size === 0) throw new InputError(`${place} holds no tensor. Save the adapter again.`);
  for (const [name, { shape, values }] of tensors) {
    if (!name.endsWith('lora_A.weight')) continue;
    const other = name.replace('lora_A', 'lora_B');
    if (found.has(name) !== found.has(other))
      throw new InputError(`${place} lacks ${KEY_PREFIX}${found.has(name) ? other : name}. Save the adapter again.`);
    if (found.has(name)) continue;
    const random = uniformStream(derive(seed, 'adapter', name));
    values.set(values.map(() => (2 * random() - 1) / Math.sqrt(shape[1])));
  }
  return weights;
}
