/** A model's dimensions, from its `config.json`. */
import { z } from 'zod';
import { InputError } from '../core/errors';
import { type JsonObject, parseJson } from '../core/json';
import type { Heads } from '../tensor/kernels';
import { FAMILIES, whyUnsupported } from './families';
import { type ConfigReader, flag, positive, size, type Traits, width } from './families/family';

export interface Shape extends Pick<Traits, 'biases' | 'headNorm' | 'mlp' | 'scalars'> {
  width: number;
  inner: number;
  layers: number;
  heads: Heads;
  vocabulary: number;
  maxPositions: number;
  epsilon: number;
  /** The head is the embedding table. */
  tied: boolean;
  /** RoPE's base, before any scaling. */
  ropeBase: number;
  /** Radians a position, for each pair of a head's numbers. */
  frequencies: number[];
}

const ropeSchema = z.object({
  rope_type: z.string().optional(),
  type: z.string().optional(),
  rope_theta: positive.optional(),
  factor: positive.default(8),
  low_freq_factor: positive.default(1),
  high_freq_factor: positive.default(4),
  original_max_position_embeddings: size.default(8192),
});

/** The fields that mean the same in every family. */
const COMMON_FIELDS = {
  hidden_size: width,
  intermediate_size: width,
  num_hidden_layers: size.max(1024),
  num_attention_heads: size,
  num_key_value_heads: size.nullish(),
  head_dim: width.nullish(),
  vocab_size: size,
  max_position_embeddings: size.default(2048),
  rms_norm_eps: positive.default(1e-6),
  tie_word_embeddings: flag,
  hidden_act: z.string().default('silu'),
  rope_theta: positive.default(10000),
  rope_scaling: ropeSchema.nullish(),
  rope_parameters: ropeSchema.nullish(),
  quantization_config: z.unknown().optional(),
};

/** Llama 3 slows the waves that are long beside its first context, keeps the short ones, and blends between. */
function llama3Frequency(frequency: number, rope: z.output<typeof ropeSchema>): number {
  const turns = (rope.original_max_position_embeddings * frequency) / (2 * Math.PI);
  const kept = Math.min(
    1,
    Math.max(0, (turns - rope.low_freq_factor) / (rope.high_freq_factor - rope.low_freq_factor)),
  );
  return frequency * (kept + (1 - kept) / rope.factor);
}

function readerOf(json: unknown, model: string): ConfigReader {
  const refuse = (cause: string): never => {
    const names = [...new Set(FAMILIES.map(({ name }) => name))];
    throw new InputError(
      `${model}: ${cause}. Choose a ${names.slice(0, -1).join(', ')} or ${names.at(-1)} model, ` +
        'such as ibm-granite/granite-4.0-350m or HuggingFaceTB/SmolLM2-135M-Instruct.',
    );
  };
  return {
    refuse,
    read(fields) {
      const parsed = z.object(fields).safeParse(json);
      if (parsed.success) return parsed.data;
      const [{ path, message }] = parsed.error.issues;
      return refuse(`${path.join('.')} in config.json is not supported (${message})`);
    },
  };
}

export function parseShape(text: string, model: string): Shape {
  const json = parseJson(text.replace(/^\uFEFF/, '')) as JsonObject | null | undefined;
  if (json === undefined) throw new InputError(`${model}: config.json is cut off or is not JSON. Get the file again.`);
  const reader = readerOf(json, model);
  const { read, refuse } = reader;
  const family = FAMILIES.find(({ modelType }) => modelType === json?.model_type);
  if (!family) return refuse(whyUnsupported(String(json?.model_type)));
  const { inner, headSize: usualHeadSize, ...traits } = family.traits(reader);
  const config = read(COMMON_FIELDS);
  const rope = config.rope_scaling ?? config.rope_parameters;
  const ropeType = rope?.rope_type ?? rope?.type ?? 'default';
  const query = config.num_attention_heads;
  const headSize = config.head_dim ?? usualHeadSize ?? config.hidden_size / query;
  const heads = { query, keyValue: config.num_key_value_heads ?? query, size: headSize };
  if (config.quantization_config) refuse('its weights are quantised, and only bf16, f16 and f32 can be read');
  if (config.hidden_act !== 'silu') refuse(`the activation "${config.hidden_act}" is not supported`);
  if (ropeType !== 'default' && ropeType !== 'llama3') refuse(`RoPE scaling of type "${ropeType}" is not supported`);
  if (headSize % 8 !== 0 || headSize > 1024) refuse(`the head size ${headSize} is not a multiple of 8 up to 1,024`);
  if (query % heads.keyValue !== 0) refuse(`${query} query heads cannot share ${heads.keyValue} key heads`);
  const theta = rope?.rope_theta ?? config.rope_theta;
  const frequencies = Array.from({ length: headSize / 2 }, (_, pair) => theta ** ((-2 * pair) / headSize));
  return {
    ...traits,
    width: config.hidden_size,
    inner: inner ?? config.intermediate_size,
    layers: config.num_hidden_layers,
    heads,
    vocabulary: config.vocab_size,
    maxPositions: config.max_position_embeddings,
    epsilon: config.rms_norm_eps,
    tied: config.tie_word_embeddings,
    ropeBase: theta,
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
