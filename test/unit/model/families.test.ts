/** Which configs load, and how the others are refused. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { flatPlaces, loraLayout } from '../../../src/model/layout';
import { loadPolicy } from '../../../src/model/policy';
import { parseShape } from '../../../src/model/shape';
import { resolveConfig } from '../../../src/settings/resolve';
import { hubSource } from '../../../src/store/hub/hub-source';
import { folderCache } from '../../../src/store/node/folder-cache';
import { openBackend } from '../../../src/tensor/backend';
import { startMockHub } from '../../support/mock-hub';
import { scratchFolder } from '../store/folders';

const fileOf = (model: string, file: string) => readFileSync(join('test/fixtures/models', model, file));
const configOf = (model: string, overrides = {}) =>
  JSON.stringify({ ...JSON.parse(String(fileOf(model, 'config.json'))), ...overrides });

describe('on the hub', () => {
  let backend: Awaited<ReturnType<typeof openBackend>>;
  beforeAll(async () => {
    backend = await openBackend('simd');
  });
  afterAll(() => backend.dispose());

  async function load(config: string) {
    const model = 'acme/tiny';
    const files = { 'config.json': config, 'model.safetensors': fileOf('granite4', 'model.safetensors') };
    const hub = await startMockHub({ [model]: files });
    onTestFinished(() => hub.close());
    const source = await hubSource(model, { endpoint: hub.endpoint, cache: folderCache(scratchFolder()) });
    const settings = resolveConfig([{ model, rollout: { maxTokens: 16 } }]);
    const refusal = await loadPolicy(source, settings, backend, { episodes: 1 }).then(
      (policy) => policy.dispose(),
      (error) => error.message,
    );
    return { refusal, askedForWeights: hub.requests.some(({ file }) => file.endsWith('.safetensors')) };
  }

  test('a dense Granite is downloaded', async () => {
    expect(await load(configOf('granite4'))).toEqual({ refusal: undefined, askedForWeights: true });
  });

  // Some of these keep their sizes under text_config, so the name must not wait for a complete config.
  const only = (model_type: string) => JSON.stringify({ model_type, text_config: {} });
  test.each([
    ['a hybrid Granite, with Mamba layers,', configOf('granite4', { layer_types: ['attention', 'mamba'] })],
    ['a hybrid Granite, with Mamba layers,', configOf('granite4', { layer_types: ['linear_attention', 'attention'] })],
    ['a hybrid Granite, with Mamba layers,', configOf('granite4', { layer_types: undefined })],
    ['a Granite with experts (64 in each layer)', configOf('granite4', { num_local_experts: 64 })],
    ['a Granite with experts (8 in each layer)', configOf('granite4', { num_local_experts: undefined })],
    ['a Granite with experts (the model type "granitemoe")', only('granitemoe')],
    ['a Granite with experts (the model type "granitemoeshared")', only('granitemoeshared')],
    ['Gemma 3 (the model type "gemma3")', only('gemma3')],
    ['Gemma 3 (the model type "gemma3_text")', only('gemma3_text')],
    ['LFM2 (the model type "lfm2")', only('lfm2')],
    ['LFM2 (the model type "lfm2_moe")', only('lfm2_moe')],
    ['Qwen3.5 (the model type "qwen3_5")', only('qwen3_5')],
    ['Qwen3.5 (the model type "qwen3_5_text")', only('qwen3_5_text')],
  ])('%s is refused before any weight is requested (%#)', async (name, config) => {
    expect(await load(config)).toEqual({
      refusal: expect.stringContaining(`acme/tiny: ${name} is not supported. Choose a Llama, Qwen2, Qwen3 or Granite`),
      askedForWeights: false,
    });
  });
});

describe.each(['granite3', 'granite4'])('%s', (model) => {
  test.each([
    [{ attention_bias: true }, /attention_bias is not supported/],
    [{ mlp_bias: true }, /mlp_bias is not supported/],
    [{ layer_types: ['attention', 'sliding_attention'] }, /"sliding_attention" is not supported/],
    [{ sliding_window: 128 }, /sliding-window/],
    [{ partial_rotary_factor: 0.5 }, /partial_rotary_factor in config/],
    [{ rope_parameters: { partial_rotary_factor: 0.5 } }, /partial_rotary_factor in config/],
    [{ rope_scaling: { rope_type: 'yarn' } }, /"yarn" is not supported/],
    [{ normalization_function: 'layernorm' }, /normalization_function in config/],
    [{ hidden_act: 'gelu' }, /"gelu" is not supported/],
    [{ embedding_multiplier: 0 }, /embedding_multiplier in config/],
    [{ residual_multiplier: null }, /residual_multiplier in config/],
    [{ attention_multiplier: -1 }, /attention_multiplier in config/],
    [{ logits_scaling: '4' }, /logits_scaling in config/],
  ])('with %j is refused', (overrides, message) => {
    expect(() => parseShape(configOf(model, overrides), model)).toThrow(message);
  });

  test('has scalars of 1 where it names none, for attention too, as in transformers', () => {
    const names = ['embedding_multiplier', 'residual_multiplier', 'attention_multiplier', 'logits_scaling'];
    const config = configOf(model, Object.fromEntries(names.map((name) => [name, undefined])));
    expect(parseShape(config, model).scalars).toEqual({ embedding: 1, residual: 1, attention: 1, logits: 1 });
  });
});

test.each([
  [{ position_embedding_type: 'nope' }, /without RoPE \(position_embedding_type is nope\)/],
  [{ position_embedding_type: undefined }, /without RoPE \(position_embedding_type is unset\)/],
  [{ layer_types: ['attention'] }, /2 layers, but 1 layer_types/],
])('granite4 with %j is refused', (overrides, message) => {
  expect(() => parseShape(configOf('granite4', overrides), 'granite4')).toThrow(message);
});

test('a checkpoint of Granite 4 keeps its order, with one LoRA pair for gate and up', () => {
  const specs = loraLayout(
    parseShape(configOf('granite4', { num_hidden_layers: 1, layer_types: ['attention'] }), ''),
    2,
  );
  expect(
    [...flatPlaces(specs)].map(([name, { shape }]) => `${name.split('.').slice(4, 6).join('.')} ${shape}`),
  ).toEqual([
    'q_proj.lora_A 2,32',
    'k_proj.lora_A 2,32',
    'v_proj.lora_A 2,32',
    'q_proj.lora_B 32,2',
    'k_proj.lora_B 16,2',
    'v_proj.lora_B 16,2',
    'o_proj.lora_A 2,32',
    'o_proj.lora_B 32,2',
    'input_linear.lora_A 2,32',
    'input_linear.lora_B 112,2',
    'output_linear.lora_A 2,56',
    'output_linear.lora_B 32,2',
  ]);
});
