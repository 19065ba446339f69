/** Dense Granite: a Llama with four scalars. Granite 4 is saved as a hybrid with experts, even where it has neither. */
import { z } from 'zod';
import { type ConfigReader, type Family, flag, PLAIN, positive, size, type Traits, width } from './family';

const scalar = positive.default(1);
const wholeHead = z.literal(1).nullish();
const layerTypes = z.array(z.string()).nullish();

function checkLayers(types: readonly string[], { refuse }: ConfigReader): void {
  const other = types.find((type) => type !== 'attention' && type !== 'full_attention');
  if (other === 'mamba' || other === 'linear_attention')
    refuse('a hybrid Granite, with Mamba layers, is not supported');
  if (other !== undefined) refuse(`a Granite with layers of type "${other}" is not supported`);
}

function denseTraits(reader: ConfigReader): Traits {
  const { read, refuse } = reader;
  const config = read({
    attention_bias: flag,
    mlp_bias: flag,
    embedding_multiplier: scalar,
    residual_multiplier: scalar,
    attention_multiplier: scalar,
    logits_scaling: scalar,
    layer_types: layerTypes,
    sliding_window: z.unknown().optional(),
    partial_rotary_factor: wholeHead,
    rope_parameters: z.object({ partial_rotary_factor: wholeHead }).nullish(),
    rope_scaling: z.object({ partial_rotary_factor: wholeHead }).nullish(),
    normalization_function: z.literal('rmsnorm').optional(),
  });
  checkLayers(config.layer_types ?? [], reader);
  if (config.sliding_window) refuse('sliding-window attention is not supported');
  // The residual multiplier is applied as a product's scale, which does not reach a bias.
  if (config.attention_bias) refuse('a Granite with attention_bias is not supported');
  if (config.mlp_bias) refuse('a Granite with mlp_bias is not supported');
  const scalars = {
    embedding: config.embedding_multiplier,
    residual: config.residual_multiplier,
    attention: config.attention_multiplier,
    logits: 1 / config.logits_scaling,
  };
  return { ...PLAIN, scalars };
}

export const granite3: Family = { name: 'Granite', modelType: 'granite', traits: denseTraits };

export const granite4: Family = {
  name: 'Granite',
  modelType: 'granitemoehybrid',
  traits(reader) {
    // The defaults are those of transformers, where a config that names no layer has only Mamba layers.
    const config = reader.read({
      num_hidden_layers: size,
      layer_types: layerTypes,
      num_local_experts: z.int().min(0).default(8),
      position_embedding_type: z.string().nullish(),
      shared_intermediate_size: width.default(1024),
    });
    const { layer_types: layers, num_local_experts: experts, position_embedding_type: positions } = config;
    checkLayers(layers ?? ['mamba'], reader);
    if (experts > 0) reader.refuse(`a Granite with experts (${experts} in each layer) is not supported`);
    if (layers?.length !== config.num_hidden_layers)
      reader.refuse(`config.json has ${config.num_hidden_layers} layers, but ${layers?.length} layer_types`);
    if (positions !== 'rope')
      reader.refuse(`a Granite without RoPE (position_embedding_type is ${positions ?? 'unset'}) is not supported`);
    return {
      ...denseTraits(reader),
      inner: config.shared_intermediate_size,
      mlp: { gateUp: ['shared_mlp.input_linear'], down: 'shared_mlp.output_linear' },
    };
  },
};
