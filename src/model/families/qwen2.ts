/** Qwen2 and Qwen2.5, whose queries, keys and values always have a bias. */
import { z } from 'zod';
import { type ConfigReader, type Family, PLAIN, size } from './family';

/** With the defaults of transformers. A window as long as the context hides nothing, so it is full attention too. */
export function refuseSlidingWindow({ read, refuse }: ConfigReader): void {
  if (!read({ use_sliding_window: z.boolean().nullish() }).use_sliding_window) return;
  const config = read({
    num_hidden_layers: size,
    max_position_embeddings: size.default(2048),
    sliding_window: size.nullable().default(4096),
    max_window_layers: z.int().default(28),
    layer_types: z.array(z.string()).nullish(),
  });
  const slides =
    config.layer_types?.some((type) => type !== 'full_attention') ??
    config.num_hidden_layers > config.max_window_layers;
  if (slides && (config.sliding_window ?? Infinity) < config.max_position_embeddings)
    refuse('sliding-window attention is not supported');
}

export const qwen2: Family = {
  name: 'Qwen2',
  modelType: 'qwen2',
  traits(reader) {
    refuseSlidingWindow(reader);
    return { ...PLAIN, biases: { qkv: true, out: false, mlp: false } };
  },
};
