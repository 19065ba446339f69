/** A model's dimensions, from its `config.json`. */
import { z } from 'zod';
import { InputError } from '../core/errors';
import type { Heads } from '../tensor/kernels';

export interface Shape {
  width: number;
  inner: number;
  layers: number;
  heads: Heads;
  vocabulary: number;
  maxPositions: number;
  epsilon: number;
  /** The head is the embedding table. */
  tied: boolean;
  biases: { qkv: boolean; out: boolean; mlp: boolean };
  /** Qwen3 norms each query and key head. */
  headNorm: boolean;
  /** Radians a position, for each pair of a head's numbers. */
  frequencies: number[];
}

const FAMILIES = ['llama', 'qwen2', 'qwen3'];
const size = z
  .number()
  .int()
  .positive()
  .max(2 ** 24);
const width = size.multipleOf(8);
const positive = z.number().positive();

const ropeSchema = z.object({
  rope_type: z.string().optional(),
  type: z.string().optional(),
  rope_theta: positive.optional(),
  factor: positive.default(8),
  low_freq_factor: positive.default(1),
  high_freq_factor: positive.default(4),
  original_max_position_embeddings: size.default(8192),
});

const configSchema = z.object({
  model_type: z.string(),
  hidden_size: width,
  intermediate_size: width,
  num_hidden_layers: size.max(1024),
  num_attention_heads: size,
  num_key_value_heads: size.nullish(),
  head_dim: width.nullish(),
  vocab_size: size,
  max_position_embeddings: size.default(2048),
  rms_norm_eps: positive.default(1e-6),
  tie_word_embeddings: z.boolean().default(false),
  attention_bias: z.boolean().default(false),
  mlp_bias: z.boolean().default(false),
  hidden_act: z.string().default('silu'),
  rope_theta: positive.default(10000),
  rope_scaling: ropeSchema.nullish(),
  rope_parameters: ropeSchema.nullish(),
  use_sliding_window: z.boolean().nullish(),
  quantization_config: z.unknown().optional(),
});

/** Llama 3 slows the waves that are long beside its first context, keeps the short ones, and blends between. */
function llama3Frequency(frequency: number, rope: z.output<typeof ropeSchema>): number {
  const turns = (rope.original_max_position_embeddings * frequency) / (2 * Math.PI);
  const kept = Math.min(
    1,
    Math.max(0, (turns - rope.low_freq_factor) / (rope.high_freq_factor - rope.low_freq_factor)),
  );
  return frequency * (kept + (1 - kept) / rope.factor);
}

export function parseShape(text: string, model: string): Shape {
  const refuse = (cause: string): InputError =>
    new InputError(
      `${model}: ${cause}. Choose a Llama, Qwen2 or Qwen3 model, such as HuggingFaceTB/SmolLM2-135M-Instruct.`,
    );
  let json: { model_type?: unknown } | null;
  try {
    json = JSON.parse(text.replace(/^\uFEFF/, ''));
  } catch {
    throw new InputError(`${model}: config.json is cut off or is not JSON. Get the file again.`);
  }
  if (!FAMILIES.includes(String(json?.model_type)))
    throw refuse(`the model type "${json?.model_type}" is not supported`);
  const parsed = configSchema.safeParse(json);
  if (!parsed.success) {
    const [{ path, message }] = parsed.error.issues;
    throw refuse(`${path.join('.')} in config.json is not supported (${message})`);
  }
  const config = parsed.data;
  const rope = config.rope_scaling ?? config.rope_parameters;
  const ropeType = rope?.rope_type ?? rope?.type ?? 'default';
  const query = config.num_attention_heads;
  const headSize = config.head_dim ?? (config.model_type === 'qwen3' ? 128 : config.hidden_size / query);
  const heads = { query, keyValue: config.num_key_value_heads ?? query, size: headSize };
  if (config.quantization_config) throw refuse('its weights are quantised, and only bf16, f16 and f32 can be read');
  if (config.hidden_act !== 'silu') throw refuse(`the activation "${config.hidden_act}" is not supported`);
  if (config.use_sliding_window) throw refuse('sliding-window attention is not supported');
  if (ropeType !== 'default' && ropeType !== 'llama3')
    throw refuse(`RoPE scaling of type "${ropeType}" is not supported`);
  if (headSize % 8 !== 0 || headSize > 1024)
    throw refuse(`the head size ${headSize} is not a multiple of 8 up to 1,024`);
  if (query % heads.keyValue !== 0) throw refuse(`${query} query heads cannot share ${heads.keyValue} key heads`);
  const theta = rope?.rope_theta ?? config.rope_theta;
  const frequencies = Array.from({ length: headSize / 2 }, (_, pair) => theta ** ((-2 * pair) / headSize));
  const isQwen2 = config.model_type === 'qwen2';
  return {
    width: config.hidden_size,
    inner: config.intermediate_size,
    layers: config.num_hidden_layers,
    heads,
    vocabulary: config.vocab_size,
    maxPositions: config.max_position_embeddings,
    epsilon: config.rms_norm_eps,
    tied: config.tie_word_embeddings,
    biases: {
      qkv: isQwen2 || config.attention_bias,
      out: !isQwen2 && config.attention_bias,
      mlp: config.model_type === 'llama' && config.mlp_bias,
    },
    headNorm: config.model_type === 'qwen3',
    frequencies: rope && ropeType === 'llama3' ? frequencies.map((f) => llama3Frequency(f, rope)) : frequencies,
  };
}

/** The numbers in a row of queries, keys and values. */
export function qkvWidth({ heads }: Shape): number {
  return (heads.query + 2 * heads.keyValue) * heads.size;
}

/** Kernels check no bounds, so ids and lengths are checked here. `room` is what would be left of the context. */
export function checkTokens({ vocabulary }: Shape, tokens: Int32Array, room: number): void {
  const stray = tokens.find((token) => token < 0 || token >= vocabulary);
  if (stray !== undefined) {
    throw new InputError(
      `Token ${stray} is outside the model's ${vocabulary} ids. Take the tokenizer and the weights from the same model.`,
    );
  }
  if (tokens.length === 0 || room < 0) throw new RangeError('A sequence must hold from 1 to rollout.maxTokens tokens');
}
