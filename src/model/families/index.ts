/** The families that load, and the names of those that users ask for and that do not. */
import type { Family } from './family';
import { granite3, granite4 } from './granite';
import { llama } from './llama';
import { qwen2 } from './qwen2';
import { qwen3 } from './qwen3';

export const FAMILIES: readonly Family[] = [llama, qwen2, qwen3, granite3, granite4];

const UNSUPPORTED: readonly [modelType: RegExp, name: string][] = [
  [/^granitemoe/, 'a Granite with experts'],
  [/^gemma3/, 'Gemma 3'],
  [/^lfm2/, 'LFM2'],
  [/^qwen3_5/, 'Qwen3.5'],
];

/** Why a model type that is in no family is refused. */
export function whyUnsupported(modelType: string): string {
  const name = UNSUPPORTED.find(([pattern]) => pattern.test(modelType))?.[1];
  return `${name ? `${name} (the model type "${modelType}")` : `the model type "${modelType}"`} is not supported`;
}
