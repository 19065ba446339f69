/** Reads `adapter_config.json`, and refuses whatever would make the adapter mean something else here than in PEFT. */
import { z } from 'zod';
import { InputError } from '../core/errors';
import { type JsonObject, parseJson } from '../core/json';
import type { ModelSource } from '../core/model-source';
import { ADAPTER_CONFIG } from './peft';

export interface PeftConfig {
  base?: string;
  revision?: string;
  rank: number;
  /** As our scale `alpha / rank` needs it. */
  alpha: number;
}

const schema = z.looseObject({
  base_model_name_or_path: z.string().nullish(),
  revision: z.string().nullish(),
  r: z.int().min(1).max(256),
  lora_alpha: z.number().positive(),
  use_rslora: z.boolean().nullish(),
});

const LACKING = new Map(
  Object.entries({
    use_dora: 'DoRA',
    rank_pattern: 'a rank for each layer',
    alpha_pattern: 'an alpha for each layer',
    modules_to_save: 'whole modules trained beside the adapter',
    trainable_token_indices: 'trained embeddings',
    lora_bias: 'a bias in the adapter',
    bias: 'trained biases',
    fan_in_fan_out: 'transposed weights',
    layer_replication: 'repeated layers',
    target_parameters: 'adapters on bare parameters',
    alora_invocation_tokens: 'activated LoRA',
    arrow_config: 'routing among adapters',
  }),
);

/** These move a part of the base's weights into the adapter, which then fits only the changed base. */
const CHANGES_BASE = /^(pissa|olora|corda|loftq|lora_ga)/i;

function isSet(value: unknown): boolean {
  return typeof value === 'object' && value !== null
    ? Object.keys(value).length > 0
    : Boolean(value) && value !== 'none';
}

export async function readPeftConfig(adapter: ModelSource): Promise<PeftConfig> {
  const text = await adapter.text(ADAPTER_CONFIG);
  if (text === undefined)
    throw new InputError(
      `${adapter.name} has no ${ADAPTER_CONFIG}. Give an adapter as PEFT's save_pretrained writes it.`,
    );
  const place = `${adapter.name}: ${ADAPTER_CONFIG}`;
  const lacking = (what: string): InputError =>
    new InputError(
      `${place} uses ${what}, which Rehearse lacks. Merge the adapter in PEFT, and train on the merged model.`,
    );
  const json = parseJson(text) as JsonObject | null | undefined;
  if (json === undefined) throw new InputError(`${place} is cut off or is not JSON. Get the file again.`);
  if (typeof json?.peft_type !== 'string')
    throw new InputError(`${place} has no peft_type. Save the adapter again with PEFT.`);
  if (json.peft_type !== 'LORA') throw lacking(`the peft_type ${json.peft_type}`);
  if ((json.task_type ?? 'CAUSAL_LM') !== 'CAUSAL_LM') throw lacking(`the task_type ${json.task_type}`);
  if (CHANGES_BASE.test(String(json.init_lora_weights)))
    throw lacking(`a changed base (init_lora_weights ${json.init_lora_weights})`);
  for (const [key, value] of Object.entries(json)) {
    const what = LACKING.get(key) ?? (key.startsWith('use_') && key !== 'use_rslora' && 'a variant of LoRA');
    if (what && isSet(value)) throw lacking(`${what} (${key})`);
  }
  const parsed = schema.safeParse(json);
  if (!parsed.success) {
    const [{ path, message }] = parsed.error.issues;
    throw new InputError(`${place}: ${path.join('.')} is not supported (${message}). Give another adapter.`);
  }
  const { base_model_name_or_path: base, revision, r, lora_alpha, use_rslora } = parsed.data;
  const alpha = use_rslora ? lora_alpha * Math.sqrt(r) : lora_alpha;
  return { base: base || undefined, revision: revision || undefined, rank: r, alpha };
}
