/** Makes the start of a run from a PEFT adapter. */

import { type AgentSpec, derivedSpec } from '../agent/spec';
import { createChatFormat } from '../chat';
import { readChatFiles } from '../chat/read-files';
import type { RunConfig } from '../core/config';
import type { Dataset } from '../core/dataset';
import { InputError } from '../core/errors';
import type { ModelHashes, ModelSource } from '../core/model-source';
import type { Checkpoint } from '../core/run-store';
import { descriptorOf } from '../envs/list';
import { loraLayout } from '../model/layout';
import { parseShape } from '../model/shape';
import { stateOf } from '../rl/method';
import { METHODS } from '../rl/registry';
import type { Platform } from '../run/platform';
import { checkCombination } from '../settings/combinations';
import type { Plan } from '../settings/plan';
import { DEFAULT_PRESET } from '../settings/presets';
import { adapterTemplates } from './adapter-template';
import { readAgentFile } from './agent-file';
import { criticSize } from './critic';
import { readPeftConfig } from './peft-config';
import { readPeftWeights } from './peft-weights';
import { ENVIRONMENT_FILE, readProvenance } from './provenance';

/** What the adapter says of its run, in `preset` or else in the job that it came from or `usual`. A blank model is none. */
export async function adapterPlan(adapter: ModelSource, preset?: string, usual = DEFAULT_PRESET): Promise<Plan> {
  const { base = '', revision = '', rank, alpha } = await readPeftConfig(adapter);
  const own = await readProvenance(adapter);
  return {
    preset: preset ?? own?.preset ?? usual,
    source: await adapter.text(ENVIRONMENT_FILE),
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

/**
 * Checks everything and writes nothing. The config comes back pinned to the base's revision, with the adapter's template.
 * `dataset` is the new run's, which need not be the data that the adapter was trained on.
 */
export async function startFrom(
  adapter: ModelSource,
  config: RunConfig,
  platform: Pick<Platform, 'openModel' | 'serverAccess'>,
  dataset?: Dataset,
): Promise<{ config: RunConfig; agent?: AgentSpec; modelHashes?: ModelHashes; checkpoint: Checkpoint }> {
  const [{ base, rank, alpha }, own] = [await readPeftConfig(adapter), await readProvenance(adapter)];
  if (config.tuning !== 'lora' || config.lora.rank !== rank || config.lora.alpha !== alpha)
    throw new InputError(
      `The adapter decides tuning=lora, lora.rank=${rank} and lora.alpha=${alpha}. Leave these settings out.`,
    );
  const method = METHODS[config.method];
  // A method that needs skills may have a warm start in its settings, which is skipped here.
  if (config.warmStart.demonstrations > 0 && !method.needsSkills)
    throw new InputError('The adapter is step 0, in place of a warm start. Leave warmStart.demonstrations out.');
  if (descriptorOf(config.env).origin === 'file' && config.env.source === undefined)
    throw new InputError(
      `${adapter.name} has no ${ENVIRONMENT_FILE}. Name the environment that the adapter was trained on with --env FILE.`,
    );
  checkCombination(config, { mustLearn: false });
  const source = await platform.openModel(config.model, config.revision);
  const modelHashes = await source.hashes?.();
  // Whoever names another model asks to try the adapter on that one.
  if (own?.modelHashes && config.model === base && JSON.stringify(modelHashes) !== JSON.stringify(own.modelHashes))
    throw new InputError(
      `${base} has changed since the adapter was trained on it. Name a folder with the original files with --model.`,
    );
  const files = await readChatFiles(source);
  const shape = parseShape(files.modelConfig, source.name);
  const chat = { ...config.chat, ...(config.chat.template === undefined && (await adapterTemplates(adapter, files))) };
  // A template that cannot be appended to is refused now, and not at the first episode.
  if (chat.template !== undefined) createChatFormat(files, chat);
  const weights = await readPeftWeights(adapter, loraLayout(shape, rank), criticSize(config, shape), config.seed);
  const zeros = new Float32Array(weights.length);
  const learner = { weights, firstMoments: zeros, secondMoments: zeros, updates: 0 };
  const pinned = { ...config, chat, revision: source.revision ?? config.revision };
  const carried = own?.settings['env.name'] === config.env.name ? await readAgentFile(adapter) : undefined;
  // An import contacts no server. Data that cannot be played is refused, with its cause, by the first command that plays it.
  const agent =
    dataset && config.env.url === undefined
      ? await derivedSpec(pinned, platform, dataset, carried ?? own).catch(() => carried)
      : carried;
  return {
    config: pinned,
    agent,
    modelHashes,
    checkpoint: { step: 0, learner, loop: stateOf(method, own?.skills ? { skills: own.skills } : {}) },
  };
}
