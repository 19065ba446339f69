/** Playing and checking an environment, which needs no weights and no workers. */
import type { RunConfig } from '../core/config';
import type { Dataset } from '../core/dataset';
import type { Note, Outcome, Split } from '../core/environment';
import { InputError } from '../core/errors';
import { buildEnvironment } from '../envs';
import { type Listener, playTurns } from '../rollout/dry-run';
import { accessFor } from '../run/access';
import { chatFormatOf } from '../run/chat-format';
import type { Platform } from '../run/platform';

/** How many questions each split gets, and what is left out. It runs every gold query. */
export async function screenQuestions(
  config: RunConfig,
  dataset: Dataset,
): Promise<{ tasks: Record<'train' | 'dev' | 'test', number>; notes: Note[] }> {
  const environment = buildEnvironment({ ...config, env: { ...config.env, name: 'sql' } }, dataset);
  const count = async (split: Split): Promise<number> => (await environment.tasks(split)).length;
  const tasks = { train: await count('train'), dev: await count('dev'), test: await count('test') };
  return { tasks, notes: (await environment.notes?.()) ?? [] };
}

export async function runPlay(
  { config, dataset, platform }: { config: RunConfig; dataset: Dataset; platform: Platform },
  { split, index }: { split: Split; index: number },
  turns: AsyncIterable<string>,
  listener: Listener & { print?(line: string): void },
): Promise<Outcome> {
  const environment = buildEnvironment(config, dataset, accessFor({ config, platform }, listener.print));
  const tasks = await environment.tasks(split);
  if (index >= tasks.length)
    throw new InputError(`There is no task ${index}: the ${split} split has ${tasks.length}, counted from 0.`);
  return playTurns(environment, await chatFormatOf(config, platform), tasks[index], turns, listener);
}
