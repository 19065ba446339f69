/** Whether two checkpoints can be compared. They must have the same tasks, and should play them under the same rules. */
import { readChatFiles } from '../chat/read-files';
import type { RunConfig } from '../core/config';
import { type Dataset, NO_DATA } from '../core/dataset';
import type { Split, Task } from '../core/environment';
import { InputError } from '../core/errors';
import { jsonAt } from '../core/json';
import { NO_SAMPLER } from '../rollout/pool';
import type { Job } from '../run/session';
import { openSimulator } from '../run/simulator';
import { changedSettings } from '../settings/resolve';
import { datasetSha256 } from '../settings/resume';
import { evaluatedTasks, tasksOf } from '../train/evaluate';

export interface Contender {
  /** For people, as in "runs/a at step 20". */
  name: string;
  config: RunConfig;
  dataset: Dataset;
}

/** The tasks that an evaluation of each split would play. It loads no weights. Among several splits, some may be empty. */
export async function tasksToPlay(
  { config, dataset, platform, signal }: Omit<Job, 'emit'>,
  splits: readonly Split[],
): Promise<Task[][]> {
  const chatFiles = await readChatFiles(await platform.openModel(config.model, config.revision));
  const pool = openSimulator({ config: { ...config, workers: 1 }, dataset, platform, signal }, chatFiles, NO_SAMPLER);
  const list = async (split: Split): Promise<Task[]> =>
    evaluatedTasks(await (splits.length > 1 ? pool.tasks(split) : tasksOf(pool, split)), split, config);
  return pool.during(signal, () => Promise.all(splits.map(list))).finally(() => pool.close());
}

/** An id is not enough, since tasks that are listed in a file are named by their place in it. */
export function checkSameTasks(split: Split, contenders: readonly Contender[], tasks: readonly Task[][]): void {
  const [first, second] = tasks.map((list) => new Set(list.map(({ id, data }) => JSON.stringify([id, data]))));
  const shared = [...first].filter((task) => second.has(task)).length;
  if (shared === first.size && shared === second.size) return;
  const limit = split === 'dev' ? 'devTasks' : 'testTasks';
  const [a, b] = contenders;
  const onlyLimited = shared > 0 && shared === Math.min(a.config.eval[limit], b.config.eval[limit]);
  const remedy = onlyLimited
    ? `Give both the same number, as with --set eval.${limit}=${shared}.`
    : 'Give both the same job with --data, --env or --set, or evaluate each alone.';
  throw new InputError(
    `The ${split} tasks differ, so they cannot be paired: ${a.name} has ${first.size}, ${b.name} has ${second.size}, and ${shared} are the same. ${remedy}`,
  );
}

/** A template or a system message is too long to show. */
const SHOWN_CHARACTERS = 40;

/** What differs, beside the weights, in what the two are shown, may do and are graded by. */
export function differingRules(a: Contender, b: Contender): string[] {
  const settings = changedSettings(a.config, b.config)
    .filter(
      ({ path, shapesPrompts }) => shapesPrompts || /^(env\.(?!file$)|eval\.temperature$|reward\.judge$)/.test(path),
    )
    .map(({ path }) => {
      const values = [a, b].map(({ config }) => JSON.stringify(jsonAt(config, path)) ?? 'unset');
      return values.every(({ length }) => length <= SHOWN_CHARACTERS) ? `${path} (${values.join(' against ')})` : path;
    });
  const searched = ({ dataset: { passages, databases } }: Contender): string =>
    datasetSha256({ ...NO_DATA, passages, databases });
  return [
    ...settings,
    ...(a.config.env.source === b.config.env.source ? [] : ['the environment’s code']),
    ...(a.dataset === b.dataset || searched(a) === searched(b) ? [] : ['the passages or databases']),
  ];
}
