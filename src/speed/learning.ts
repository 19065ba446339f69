/** Forward and backward through SmolLM2-135M's shapes with LoRA, counting only the arithmetic that no method could avoid. */
import { derive, uniformStream } from '../core/seed';
import { countOf, linearSpecs, loraLayout } from '../model/layout';
import { loadPolicy } from '../model/policy';
import { parseShape, type Shape } from '../model/shape';
import { imitation } from '../rl/losses';
import { resolveConfig } from '../settings/resolve';
import type { Backend } from '../tensor/backend';
import { randomSource } from './random-source';
import { type Ready, repeating } from './side';

/** A tenth of its layers and of its vocabulary, which keeps each kernel's share of the work and downloads nothing. */
const MODEL_CONFIG = JSON.stringify({
  model_type: 'llama',
  hidden_size: 576,
  intermediate_size: 1536,
  num_hidden_layers: 3,
  num_attention_heads: 9,
  num_key_value_heads: 3,
  vocab_size: 4912,
  tie_word_embeddings: true,
});

export function randomTokens(count: number, vocabulary: number, key: number): Int32Array {
  const random = uniformStream(key);
  return Int32Array.from({ length: count }, () => Math.floor(random() * vocabulary));
}

/**
 * A frozen weight is used forward and for its input's gradient, and a trained one also has a gradient of its own.
 * Attention has two products forward and four back. What is computed again to save memory is not counted.
 */
export function usefulFlops(shape: Shape, rank: number, tokens: number, targets: number): number {
  const frozen = Object.values(linearSpecs(shape, 0))
    .flatMap(({ inputs, parts }) => parts.map(({ outputs }) => inputs * outputs))
    .reduce((a, b) => a + b);
  const pairs = (tokens * (tokens + 1)) / 2;
  const block = 4 * frozen * tokens + 12 * pairs * shape.heads.query * shape.heads.size;
  return (
    shape.layers * block + 6 * countOf(loraLayout(shape, rank)) * tokens + 4 * shape.vocabulary * shape.width * targets
  );
}

/** Every third token is a target, about as in an agent's episode. */
export async function learning(backend: Backend, sequences: number, length: number): Promise<Ready> {
  const shape = parseShape(MODEL_CONFIG, 'The benchmark');
  const config = resolveConfig([{ model: 'The benchmark', rollout: { maxTokens: length } }]);
  const source = randomSource(config.model, MODEL_CONFIG);
  const { learner, dispose } = await loadPolicy(source, config, backend, { episodes: sequences });
  const targets = Int32Array.from({ length: Math.floor(length / 3) }, (_, i) => length - 1 - 3 * i).reverse();
  const batch = Array.from({ length: sequences }, (_, i) => ({
    tokens: randomTokens(length, shape.vocabulary, derive(1, i)),
    targets,
  }));
  return {
    amount: (sequences * usefulFlops(shape, config.lora.rank, length - 1, targets.length)) / 1e9,
    run: repeating(() => learner.accumulate(batch, 1, (logprobs) => imitation(logprobs, sequences * targets.length))),
    dispose,
  };
}
