/** What a family of models says about itself. Whatever all families share is read in `shape.ts`. */
import { z } from 'zod';

export const size = z
  .number()
  .int()
  .positive()
  .max(2 ** 24);
export const width = size.multipleOf(8);
export const positive = z.number().positive();
export const flag = z.boolean().default(false);

/** The MLP's linear layers, by their names within a block. */
export interface MlpNames {
  /** Gate and up, or the one layer whose outputs are the gate's and then up's. */
  gateUp: [string, string] | [string];
  down: string;
}

export interface Scalars {
  /** Multiplies the embeddings. */
  embedding: number;
  /** Multiplies what attention and the MLP add to the residual stream. */
  residual: number;
  /** Multiplies the attention scores. Unset, it is 1/√(head size). */
  attention?: number;
  /** Multiplies the logits. */
  logits: number;
}

export interface Traits {
  biases: { qkv: boolean; out: boolean; mlp: boolean };
  /** Each query and key head is normed. */
  headNorm: boolean;
  mlp: MlpNames;
  scalars: Scalars;
  /** The MLP's width, if it is not `intermediate_size`. */
  inner?: number;
  /** The head size where `head_dim` is absent, if it is not the width shared among the heads. */
  headSize?: number;
}

export interface ConfigReader {
  /** Some fields of `config.json`. It refuses the model if they do not fit. */
  read<Fields extends z.ZodRawShape>(fields: Fields): z.output<z.ZodObject<Fields>>;
  refuse(cause: string): never;
}

export interface Family {
  /** As messages name it. */
  name: string;
  /** The `model_type` in `config.json`. */
  modelType: string;
  traits(config: ConfigReader): Traits;
}

/** The traits of a Llama with no bias, from which each family says how it differs. */
export const PLAIN: Traits = {
  biases: { qkv: false, out: false, mlp: false },
  headNorm: false,
  mlp: { gateUp: ['mlp.gate_proj', 'mlp.up_proj'], down: 'mlp.down_proj' },
  scalars: { embedding: 1, residual: 1, logits: 1 },
};
