/** Refuses a user's file that lacks what the way of training needs, before any model is downloaded. */
import type { RunConfig } from '../core/config';
import { InputError } from '../core/errors';
import { descriptorOf } from '../envs/list';
import type { Outline } from '../envs/own/outline';
import { METHODS } from '../rl/registry';
import { JOBS, TOOLS_PRESET } from '../settings/presets';
import type { Platform } from './platform';

export async function outlineOfFile(
  config: RunConfig,
  { serverAccess }: Pick<Platform, 'serverAccess'>,
): Promise<Outline | undefined> {
  if (descriptorOf(config.env).origin !== 'file') return undefined;
  const { outlineOf } = await import('../envs/own/peek'); // it brings QuickJS along
  return outlineOf(config, serverAccess);
}

export async function checkKeepsSkills(config: RunConfig, platform: Platform): Promise<void> {
  const outline = METHODS[config.method].needsSkills && (await outlineOfFile(config, platform));
  if (!outline || outline.actions === 'code') return;
  throw new InputError(
    `${config.method} needs an agent that writes functions. Add actions: 'code' to ${config.env.file ?? 'the environment'}, or choose another method.`,
  );
}

export async function checkHasSolutions(config: RunConfig, platform: Platform): Promise<void> {
  const { demonstrations, source } = config.warmStart;
  const outline = demonstrations > 0 && source === 'solutions' && (await outlineOfFile(config, platform));
  if (!outline || outline.functions.includes('solve')) return;
  throw new InputError(
    `${config.env.file ?? 'The environment'} has no solve for the warm start to imitate. To learn from reward alone, choose the preset ${TOOLS_PRESET}, which on the page is the job “${JOBS[TOOLS_PRESET].label}”. To keep this model, add solve or set warmStart.demonstrations=0.`,
  );
}
