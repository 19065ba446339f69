/** A model as llama.cpp knows it: its architecture, its dimensions, and the names and row order of its tensors. */
import { EMBEDDING, HEAD } from '../../model/head';
import { linearSpecs } from '../../model/layout';
import type { Shape } from '../../model/shape';
import { entry, type Metadata } from './file';

/** By `model_type`. A dense Granite 4 is a plain Granite there. */
const ARCHITECTURES: Record<string, string | undefined> = {
  llama: 'llama',
  qwen2: 'qwen2',
  qwen3: 'qwen3',
  granite: 'granite',
  granitemoehybrid: 'granite',
};

/** One tensor of the file. A tensor of the checkpoint becomes one, or two that share its rows equally. */
export interface Target {
  name: string;
  /** Puts whole heads' rows into llama.cpp's order. */
  reorder?(values: Float32Array, columns: number): Float32Array;
}

export interface Architecture {
  metadata: Metadata;
  /** By the name of the checkpoint's tensor. */
  targets: Map<string, Target[]>;
  /** What each of RoPE's frequencies is divided by, if any is. */
  ropeFactors?: Float32Array;
}

/** transformers rotates row i of a head with row i + size/2. llama.cpp's Llama and Granite rotate neighbours. */
function pairRows(values: Float32Array, columns: number, headSize: number): Float32Array {
  const paired = new Float32Array(values.length);
  for (let row = 0; row < values.length / columns; row++) {
    const place = row % headSize;
    const from = row - place + (place >> 1) + ((place % 2) * headSize) / 2;
    paired.set(values.subarray(from * columns, (from + 1) * columns), row * columns);
  }
  return paired;
}

function targetsOf(shape: Shape, rotatesNeighbours: boolean): Architecture['targets'] {
  const targets: Architecture['targets'] = new Map([
    [EMBEDDING, [{ name: 'token_embd.weight' }]],
    ['model.norm.weight', [{ name: 'output_norm.weight' }]],
    [HEAD, [{ name: 'output.weight' }]],
  ]);
  const paired: Target['reorder'] = (values, columns) => pairRows(values, columns, shape.heads.size);
  for (let layer = 0; layer < shape.layers; layer++) {
    const { qkv, out, gateUp, down } = linearSpecs(shape, layer);
    const norms = ['input_layernorm', 'post_attention_layernorm', 'self_attn.q_norm', 'self_attn.k_norm'];
    const ours = [
      ...norms.map((name) => `model.layers.${layer}.${name}`),
      ...[qkv, out, down, gateUp].flatMap(({ parts }) => parts.map(({ name }) => name)),
    ];
    const theirs = [
      ...['attn_norm', 'ffn_norm', 'attn_q_norm', 'attn_k_norm'].map((name) => [name]),
      ...['attn_q', 'attn_k', 'attn_v', 'attn_output', 'ffn_down'].map((name) => [name]),
      ...(gateUp.parts.length === 1 ? [['ffn_gate', 'ffn_up']] : [['ffn_gate'], ['ffn_up']]),
    ];
    for (const [index, module] of ours.entries()) {
      for (const kind of ['weight', 'bias']) {
        const target = (name: string): Target => ({
          name: `blk.${layer}.${name}.${kind}`,
          reorder: rotatesNeighbours && (name === 'attn_q' || name === 'attn_k') ? paired : undefined,
        });
        targets.set(`${module}.${kind}`, theirs[index].map(target));
      }
    }
  }
  return targets;
}

function dimensions({ heads, scalars, ...shape }: Shape, name: string): Metadata {
  const { count, float } = entry;
  return {
    context_length: count(shape.maxPositions),
    vocab_size: count(shape.vocabulary),
    embedding_length: count(shape.width),
    feed_forward_length: count(shape.inner),
    block_count: count(shape.layers),
    'attention.head_count': count(heads.query),
    'attention.head_count_kv': count(heads.keyValue),
    'attention.key_length': count(heads.size),
    'attention.value_length': count(heads.size),
    'attention.layer_norm_rms_epsilon': float(shape.epsilon),
    'rope.dimension_count': count(heads.size),
    'rope.freq_base': float(shape.ropeBase),
    ...(name === 'granite' && {
      embedding_scale: float(scalars.embedding),
      residual_scale: float(scalars.residual),
      'attention.scale': float(scalars.attention ?? heads.size ** -0.5),
      // llama.cpp divides by it.
      logit_scale: float(1 / scalars.logits),
    }),
  };
}

export function architectureOf(shape: Shape, modelType: string, refuse: (cause: string) => never): Architecture {
  const name = ARCHITECTURES[modelType] ?? refuse(`its type, "${modelType}", has no counterpart in llama.cpp`);
  const { heads, frequencies, ropeBase } = shape;
  const factors = Float32Array.from(frequencies, (each, pair) => ropeBase ** ((-2 * pair) / heads.size) / each);
  const isScaled = factors.some((factor) => factor !== 1);
  if (isScaled && name !== 'llama') refuse('llama.cpp has RoPE scaling of type "llama3" only for a Llama');
  if (name === 'qwen3' && shape.biases.qkv) refuse('llama.cpp has no Qwen3 with attention_bias');
  if (shape.biases.qkv && heads.query * heads.size !== shape.width)
    refuse('its attention has a bias and heads that do not add up to hidden_size, which llama.cpp may not load');
  const own = Object.entries(dimensions(shape, name)).map(([key, value]) => [`${name}.${key}`, value]);
  return {
    metadata: { 'general.architecture': entry.text(name), ...Object.fromEntries(own) },
    targets: targetsOf(shape, name === 'llama' || name === 'granite'),
    ropeFactors: isScaled ? factors : undefined,
  };
}
