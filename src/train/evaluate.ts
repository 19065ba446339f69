import { episodesAtOnce, type RunConfig } from '../core/config';
import type { Split, Task } from '../core/environment';
import { InputError } from '../core/errors';
import type { ProgressEvent, RunEvent } from '../core/events';
import type { Json } from '../core/json';
import { derive } from '../core/seed';
import { graded, isFault, type Rollout, type Simulator } from '../core/trajectory';
import { wilsonInterval } from '../rl/statistics';
import { episodeMetrics, goalCompletion, transcripts } from './metrics';
import { faultWarnings } from './warnings';

export async function tasksOf(simulator: Pick<Simulator, 'tasks'>, split: Split): Promise<Task[]> {
  const tasks = await simulator.tasks(split);
  if (tasks.length === 0) {
    const remedy =
      split === 'challenge' ? 'Only the assistant has one.' : 'Give more data: a few dozen questions at least.';
    throw new InputError(`No task falls in the ${split} split. ${remedy}`);
  }
  return tasks;
}

/** One attempt at each task of a split, greedy unless `eval.temperature` says otherwise. Returns what to report. */
export async function* evaluate(
  config: RunConfig,
  simulator: Pick<Simulator, 'tasks' | 'roll'>,
  split: Split,
  { step, carry }: { step: number; carry?: Json },
  signal: AbortSignal,
): AsyncGenerator<ProgressEvent, RunEvent[]> {
  const { devTasks, testTasks, temperature } = config.eval;
  const whole = await tasksOf(simulator, split);
  const tasks = whole.slice(0, split === 'dev' ? devTasks : testTasks);
  const jobs = tasks.map((task) => ({ task, key: derive(config.seed, 'eval', task.id), temperature, carry }));
  const rollouts: Rollout[] = [];
  while (rollouts.length < jobs.length) {
    yield { event: 'progress', phase: 'eval', detail: split, done: rollouts.length, total: jobs.length };
    rollouts.push(
      ...(await simulator.roll(jobs.slice(rollouts.length, rollouts.length + episodesAtOnce(config)), signal)),
    );
  }
  const [trajectories, faults] = [graded(rollouts), rollouts.filter(isFault)];
  if (trajectories.length === 0)
    throw new InputError(`No ${split} episode could be graded. The first fault: ${faults[0].fault}`);
  const { success, ...metrics } = episodeMetrics(trajectories, faults);
  Object.assign(metrics, goalCompletion(whole, trajectories));
  const interval = wilsonInterval(success, trajectories.length);
  return [
    { event: 'eval', step, split, tasks: trajectories.length, success, interval, metrics },
    { event: 'episodes', step, split, episodes: transcripts(trajectories) },
    ...faultWarnings(step, faults),
  ];
}
