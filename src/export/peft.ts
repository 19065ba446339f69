/** Writes an adapter as PEFT saves one. */

import { safetensors } from '../core/safetensors';
import type { Adapter } from './merge';
import { type Sink, writeJson } from './sink';

export const ADAPTER_CONFIG = 'adapter_config.json';
export const ADAPTER_WEIGHTS = 'adapter_model.safetensors';
export const KEY_PREFIX = 'base_model.model.';
/** Holds a base model that no hub has. */
export const BASE_FOLDER = 'base';

export async function writePeft(
  sink: Sink,
  { tensors, rank, alpha }: Adapter,
  base: string,
  revision?: string,
): Promise<void> {
  await sink(ADAPTER_WEIGHTS, safetensors(new Map([...tensors].map(([name, tensor]) => [KEY_PREFIX + name, tensor]))));
  await writeJson(sink, ADAPTER_CONFIG, {
    peft_type: 'LORA',
    task_type: 'CAUSAL_LM',
    base_model_name_or_path: base,
    revision: revision ?? null,
    r: rank,
    lora_alpha: alpha,
    lora_dropout: 0,
    bias: 'none',
    target_modules: [...new Set([...tensors.keys()].map((name) => name.split('.').at(-3)))],
    inference_mode: true,
  });
}
