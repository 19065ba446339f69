/** An environment made ready to serve: its workers, its tasks and its reward. It loads no weights. */

import { readChatFiles } from '../chat/read-files';
import type { RunConfig } from '../core/config';
import type { Dataset } from '../core/dataset';
import { SPLITS, type Split, type Task, type ToolSchema } from '../core/environment';
import { InputError } from '../core/errors';
import { isFault, type Rollout, type Trajectory } from '../core/trajectory';
import { asConfigured } from '../rl/rewards';
import { NO_SAMPLER } from '../rollout/pool';
import { checkJudgeAddress, endpointClient } from '../run/access';
import { judgeWith } from '../run/judge';
import type { Platform } from '../run/platform';
import { openSimulator } from '../run/simulator';
import { checkCombination } from '../settings/combinations';
import { environmentSha256, tokenizerSha256 } from '../settings/fingerprints';
import { Episodes } from './episodes';

export interface Served {
  name: string;
  tasks: Record<Split, Task[]>;
  /** The first training task's, for a client that asks before it has an episode. */
  tools: ToolSchema[];
  fingerprints: { environment_sha256: string; tokenizer_sha256: string };
  episodes: Episodes;
  /** With the reward that the settings ask for. It throws on a fault. */
  grade(rollout: Rollout): Promise<Trajectory>;
  /** Tells whoever runs the server. A fault's cause may quote ground truth, so no client hears it. */
  report(fault: string): void;
}

export interface Serving {
  config: RunConfig;
  dataset: Dataset;
  platform: Pick<Platform, 'openModel' | 'spawnSimulator' | 'endpointKey' | 'serverAccess' | 'checkAddress'>;
  signal: AbortSignal;
  report: Served['report'];
}

/** Opens and grades one episode, so that what is wrong with the settings shows before any client comes. */
async function tryOut(
  { episodes, tasks }: Pick<Served, 'episodes' | 'tasks'>,
  config: RunConfig,
): Promise<ToolSchema[]> {
  const [task] = Object.values(tasks).flat();
  if (!task) throw new InputError('The environment has no tasks to serve.');
  const episode = episodes.hold(task, false);
  const opening = await episodes.advance(episode);
  const { ended } = opening.ended ? opening : await episodes.advance(episode, 'finish');
  // One task's fault need not be every task's. The judge is not asked, so its part cannot be checked here.
  if (ended && !isFault(ended) && !config.reward.judge) asConfigured(ended, config.reward);
  return opening.tools ?? [];
}

export async function openServed(serving: Serving): Promise<Served> {
  const { config, dataset, platform, signal, report } = serving;
  checkCombination(config, { mustLearn: false });
  await checkJudgeAddress(serving);
  const judge = config.reward.judge && judgeWith(endpointClient(serving));
  const chatFiles = await readChatFiles(await platform.openModel(config.model, config.revision));
  const pool = openSimulator(serving, chatFiles, NO_SAMPLER);
  const episodes = new Episodes(pool, config.workers);
  try {
    const tasks = {} as Served['tasks'];
    for (const split of SPLITS) tasks[split] = await pool.tasks(split);
    return {
      name: config.env.name,
      tasks,
      tools: await tryOut({ episodes, tasks }, config),
      fingerprints: {
        environment_sha256: environmentSha256(config, dataset),
        tokenizer_sha256: tokenizerSha256(chatFiles),
      },
      episodes,
      async grade(played: Rollout): Promise<Trajectory> {
        const rollout = judge ? await judge(played, signal) : played;
        if (isFault(rollout)) throw new Error(rollout.fault);
        return asConfigured(rollout, config.reward);
      },
      report,
    };
  } catch (error) {
    episodes.close();
    throw error;
  }
}
