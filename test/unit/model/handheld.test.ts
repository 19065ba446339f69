import { describe, expect, test } from 'vitest';
import { planMemory } from '../../../src/model/plan';
import { parseShape } from '../../../src/model/shape';
import { resolveConfig } from '../../../src/settings/resolve';

const shapeOf = (hidden_size, num_hidden_layers, intermediate_size) =>
  parseShape(
    JSON.stringify({
      model_type: 'llama',
      hidden_size,
      num_hidden_layers,
      intermediate_size,
      num_attention_heads: hidden_size / 64,
      num_key_value_heads: 3,
      vocab_size: 49152,
      max_position_embeddings: 8192,
      tie_word_embeddings: true,
    }),
    'toy',
  );
const [small, large] = [shapeOf(576, 30, 1536), shapeOf(1920, 24, 6144)];
const LIMIT = 1.2 * 2 ** 30;

describe.each(['webgpu', 'simd'])('on a phone or tablet, %s', (name) => {
  const computer = { name, maxTensorBytes: 2 ** 27, memoryBytes: 3840 * 2 ** 20, bucket: (rows) => rows };
  const phone = { ...computer, handheld: true };
  const peakOf = (shape, device, engine = {}) =>
    planMemory(shape, 'bf16', resolveConfig([{ model: 'toy', rollout: { maxTokens: 1024 }, engine }]), 64, device)
      .peakBytes;

  test('plans for 1.2 GiB', () => {
    expect(peakOf(small, computer)).toBeGreaterThan(LIMIT);
    expect(peakOf(small, phone)).toBeLessThanOrEqual(LIMIT);
  });

  test('refuses a larger model, unless engine.memoryMiB allows it', () => {
    expect(() => peakOf(large, phone)).toThrow(/may use 1,228 MiB on this phone or tablet.*raise engine\.memoryMiB/);
    expect(peakOf(large, phone, { memoryMiB: 3500 })).toBeGreaterThan(LIMIT);
  });
});
