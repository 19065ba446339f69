/** Makes the start of a run from a PEFT adapter. */

import { createChatFormat } from '../chat';
import { readChatFiles } from '../chat/read-files';
import type { RunConfig } from '../core/config';
import { InputError } from '../core/errors';
import type { ModelSource } from '../core/model-source';
import type { Checkpoint } from '../core/run-store';
import { loraLayout } from '../model/layout';
import { parseShape } from '../model/shape';
import { stateOf } from '../rl/method';
import { METHODS } from '../rl/registry';
import type { Platform } from '../run/platform';
import { checkCombination } from '../settings/combinations';
import type { Plan } from '../settings/plan';
import { DEFAULT_PRESET } from '../settings/presets';
import { adapterTemplates } from './adapter-template';
import { criticSize } from './critic';
import { readPeftConfig } from './peft-config';
import { readPeftWeights } from './peft-weights';
import { readProvenance } from './provenance';

/** What the adapter says of its run, in `preset` or else in the job that it came from. A blank model is none. */
export async function adapterPlan(adapter: ModelSource, preset?: string): Promise<Plan> {
  const { base = '', revision = '', rank, alpha } = await readPeftConfig(adapter);
  const own = await readProvenance(adapter);
  return {
    preset: preset ?? own?.preset ?? DEFAULT_PRESET,
    settings: {
      ...(preset === undefined && own?.settings),
      model: own?.settings.model ?? base,
      revision,
      'lora.rank': String(rank),
      'lora.alpha': String(alpha),
      // The adapter takes a warm start's place.
      'warmStart.demonstrations': '0',
    },
  };
}

/** Checks everything and writes nothing. The config comes back pinned to the base's revision, with the adapter's template. */
export async function startFrom(
  adapter: ModelSource,
  config: RunConfig,
  platform: Pick<Platform, 'openModel'>,
): Promise<{ config: RunConfig; checkpoint: Checkpoint }> {
  const { rank, alpha } = await readPeftConfig(adapter);
  if (config.tuning !== 'lora' || config.lora.rank !== rank || config.lora.alpha !== alpha)
    throw new InputError(
      `The adapter decides tuning=lora, lora.rank=${rank} and lora.alpha=${alpha}. Leave these settings out.`,
    );
  const method = METHODS[config.method];
  // A method that needs skills may have a warm start in its settings, which is skipped here.
  if (config.warmStart.demonstrations > 0 && !method.needsSkills)
    throw new InputError('The adapter is step 0, in place of a warm start. Leave warmStart.demonstrations out.');
  checkCombination(config, { mustLearn: false });
  const source = await platform.openModel(config.model, config.revision);
  const files = await readChatFiles(source);
  const shape = parseShape(files.modelConfig, source.name);
  const chat = { ...config.chat, ...(config.chat.template === undefined && (await adapterTemplates(adapter, files))) };
  // A template that cannot be appended to is refused now, and not at the first episode.
  if (chat.template !== undefined) createChatFormat(files, chat);
  const weights = await readPeftWeights(adapter, loraLayout(shape, rank), criticSize(config, shape), config.seed);
  const zeros = new Float32Array(weights.length);
  const learner = { weights, firstMoments: zeros, secondMoments: zeros, updates: 0 };
  return {
    config: { ...config, chat, revision: source.revision ?? config.revision },
    checkpoint: { step: 0, learner, loop: stateOf(method, {}) },
  };
}
