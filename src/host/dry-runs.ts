/** Playing and checking an environment, which needs no weights and no workers. */
import { createChatFormat } from '../chat';
import type { RunConfig } from '../core/config';
import type { Dataset } from '../core/dataset';
import type { Outcome, Split } from '../core/environment';
import { InputError } from '../core/errors';
import { buildEnvironment } from '../envs';
import { type CheckResult, checkEnvironment, type Listener, playTurns } from '../rollout/dry-run';
import { readChatFiles } from './chat-files';
import type { Platform } from './platform';

export function runCheck(config: RunConfig, dataset: Dataset): Promise<CheckResult> {
  return checkEnvironment(buildEnvironment(config, dataset));
}

export async function runPlay(
  { config, dataset, platform }: { config: RunConfig; dataset: Dataset; platform: Platform },
  { split, index }: { split: Split; index: number },
  turns: AsyncIterable<string>,
  listener: Listener,
): Promise<Outcome> {
  const environment = buildEnvironment(config, dataset, platform.serverAccess);
  const tasks = await environment.tasks(split);
  if (index >= tasks.length)
    throw new InputError(`There is no task ${index}: the ${split} split has ${tasks.length}, counted from 0.`);
  const chat = createChatFormat(
    await readChatFiles(await platform.openModel(config.model, config.revision)),
    config.chat,
  );
  return playTurns(environment, chat, tasks[index], turns, listener);
}
