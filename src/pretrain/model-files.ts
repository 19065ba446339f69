/** A pretrained model as the files of a Llama checkpoint, as transformers saves one. */

import { joinBytes } from '../core/bytes';
import type { ChatFiles } from '../core/chat';
import type { ModelSource } from '../core/model-source';
import { encodeHeader } from '../core/safetensors';
import { derive, uniformStream } from '../core/seed';
import { baseLayout, flatPlaces } from '../model/layout';
import { parseShape } from '../model/shape';
import { bytesOf } from '../tensor/formats';
import type { Recipe } from './recipe';
import { END_OF_TURN, type TrainedTokenizer } from './tokenizer';

export type ModelFiles = Record<string, string | Uint8Array>;
export type Places = ReturnType<typeof flatPlaces>;

const TEMPLATE =
  `{% for message in messages %}{{ '<|' + message.role + '|>' + message.content + '${END_OF_TURN}' }}{% endfor %}` +
  `{% if add_generation_prompt %}{{ '<|assistant|>' }}{% endif %}`;

const asFile = (json: object): string => `${JSON.stringify(json, null, 2)}\n`;

export function describeModel(recipe: Recipe, tokenizer: TrainedTokenizer): ChatFiles {
  return {
    modelConfig: asFile({
      architectures: ['LlamaForCausalLM'],
      model_type: 'llama',
      hidden_size: recipe.width,
      intermediate_size: recipe.inner,
      num_hidden_layers: recipe.layers,
      num_attention_heads: recipe.heads,
      num_key_value_heads: recipe.heads,
      vocab_size: 8 * Math.ceil(tokenizer.size / 8),
      max_position_embeddings: recipe.positions,
      hidden_act: 'silu',
      rms_norm_eps: 1e-6,
      rope_theta: 10000,
      tie_word_embeddings: true,
      bos_token_id: null,
      eos_token_id: tokenizer.endOfTurn,
      torch_dtype: 'bfloat16',
    }),
    tokenizer: `${JSON.stringify(tokenizer.json)}\n`,
    tokenizerConfig: asFile({
      tokenizer_class: 'PreTrainedTokenizerFast',
      eos_token: END_OF_TURN,
      pad_token: END_OF_TURN,
      model_max_length: recipe.positions,
      model_input_names: ['input_ids', 'attention_mask'],
      clean_up_tokenization_spaces: false,
      chat_template: TEMPLATE,
    }),
  };
}

/** Where each tensor lies in the flat array of all weights. */
export function placesOf({ modelConfig }: ChatFiles): Places {
  const shape = parseShape(modelConfig, 'The recipe');
  return flatPlaces(baseLayout(shape, shape.vocabulary));
}

const sizeOf = (shape: readonly number[]): number => shape.reduce((a, b) => a * b);

/** Gains are one, and each block's outputs zero, so that it starts as no change. Rows of the rest have length one. */
export function initialWeights(places: Places, seed: number): Float32Array {
  const weights = new Float32Array([...places.values()].reduce((total, { shape }) => total + sizeOf(shape), 0));
  for (const [name, { offset, shape }] of places) {
    const tensor = weights.subarray(offset, offset + sizeOf(shape));
    const random = uniformStream(derive(seed, 'weights', name));
    if (shape.length === 1) tensor.fill(1);
    else if (!/o_proj|down_proj/.test(name)) tensor.set(tensor.map(() => (2 * random() - 1) * Math.sqrt(3 / shape[1])));
  }
  return weights;
}

/** In bf16, rounded to the nearest and on a tie to the even. */
function weightsFile(places: Places, weights: Float32Array): Uint8Array {
  const bits = new Uint32Array(weights.buffer, weights.byteOffset, weights.length);
  const rounded = new Uint16Array(bits.map((word) => (word + 0x7fff + ((word >>> 16) & 1)) >>> 16));
  return joinBytes([encodeHeader('BF16', places), bytesOf(rounded)]);
}

export function modelFiles(description: ChatFiles, weights: Float32Array): ModelFiles {
  return {
    'config.json': description.modelConfig,
    'tokenizer.json': description.tokenizer,
    'tokenizer_config.json': description.tokenizerConfig as string,
    'model.safetensors': weightsFile(placesOf(description), weights),
  };
}

export function sourceOf(name: string, files: ModelFiles): ModelSource {
  async function* chunks(bytes: Uint8Array): AsyncGenerator<Uint8Array> {
    yield bytes;
  }
  return {
    name,
    text: async (file) => (typeof files[file] === 'string' ? files[file] : undefined),
    stream: async (file) =>
      files[file] instanceof Uint8Array ? { size: files[file].length, chunks: chunks(files[file]) } : undefined,
  };
}
