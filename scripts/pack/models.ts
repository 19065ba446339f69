/** The shapes that the pack runs, on random weights. */
import { parseShape, type Shape } from '../../src/model/shape';
import { modelConfig } from '../../src/speed/random-source';

export interface Model {
  name: string;
  /** The text of its config.json. */
  config: string;
  shape: Shape;
  /** What it needs in bf16, where the default is too little. */
  memoryMiB?: number;
}

const GRANITE = {
  model_type: 'granitemoehybrid',
  num_local_experts: 0,
  position_embedding_type: 'rope',
  embedding_multiplier: 12,
  residual_multiplier: 0.263,
  attention_multiplier: 0.015625,
  logits_scaling: 4,
};

/** The sizes are width, layers, heads, KV heads, inner width and vocabulary. */
const MODELS: Record<string, { family: object; sizes: number[]; memoryMiB?: number }> = {
  'smollm2-135m': { family: { model_type: 'llama' }, sizes: [576, 30, 9, 3, 1536, 49_152] },
  'granite-4.0-350m': { family: GRANITE, sizes: [1024, 28, 16, 4, 2048, 100_352] },
  'qwen2.5-3b': { family: { model_type: 'qwen2' }, sizes: [2048, 36, 16, 2, 11_008, 151_936], memoryMiB: 16_384 },
};

export const MODEL_NAMES = Object.keys(MODELS);

/** A `small` one keeps its family and the size of its heads, and has two narrow layers. */
export function modelOf(name: string, small: boolean): Model {
  const { family, sizes, memoryMiB } = MODELS[name];
  const size = sizes[0] / sizes[2];
  const used = small ? [2 * size, 2, 2, 1, 2 * size, 4200] : sizes;
  const [, layers, , , inner] = used;
  const granite = family === GRANITE && {
    shared_intermediate_size: inner,
    layer_types: Array(layers).fill('attention'),
  };
  const config = modelConfig({ ...family, ...granite }, used);
  return { name, config, shape: parseShape(config, name), memoryMiB };
}
