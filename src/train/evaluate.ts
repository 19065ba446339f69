import { episodesAtOnce, type RunConfig } from '../core/config';
import type { Split, Task } from '../core/environment';
import { InputError } from '../core/errors';
import type { ProgressEvent, RunEvent } from '../core/events';
import type { Json } from '../core/json';
import { derive } from '../core/seed';
import { graded, isFault, type Rollout, type Simulator } from '../core/trajectory';
import { mean, wilsonInterval } from '../rl/statistics';
import { episodeMetrics, goalCompletion, transcripts } from './metrics';
import { byTask, passMetrics, successOf } from './samples';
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

/** Those of a split's tasks that an evaluation plays. */
export function evaluatedTasks(tasks: readonly Task[], split: Split, { eval: limits }: RunConfig): Task[] {
  return tasks.slice(0, split === 'dev' ? limits.devTasks : limits.testTasks);
}

/** Plays each task of a split `samples` times, greedily unless `eval.temperature` says otherwise. Returns what to report. */
export async function* evaluate(
  config: RunConfig,
  simulator: Pick<Simulator, 'tasks' | 'roll'>,
  split: Split,
  { step, carry, samples = 1 }: { step: number; carry?: Json; samples?: number },
  signal: AbortSignal,
): AsyncGenerator<ProgressEvent, RunEvent[]> {
  const { temperature } = config.eval;
  const whole = await tasksOf(simulator, split);
  const jobs = evaluatedTasks(whole, split, config).flatMap((task) =>
    Array.from({ length: samples }, (_, sample) => {
      const key = derive(config.seed, 'eval', task.id, ...(sample > 0 ? [sample] : []));
      return { task, key, temperature, carry };
    }),
  );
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
  const { success: _perEpisode, ...metrics } = episodeMetrics(trajectories, faults);
  const episodes = transcripts(trajectories);
  const tasks = samples > 1 ? [...byTask(episodes).values()] : episodes.map((episode) => [episode]);
  Object.assign(metrics, samples > 1 ? passMetrics(tasks, samples) : goalCompletion(whole, trajectories));
  const success = mean(tasks.map(successOf));
  // The samples of a task are not independent trials, so each task counts as one.
  const interval = wilsonInterval(success, tasks.length);
  const sampling = samples > 1 && { samples, temperature };
  return [
    { event: 'eval', step, split, tasks: tasks.length, success, interval, metrics, ...sampling },
    { event: 'episodes', step, split, episodes },
    ...faultWarnings(step, faults),
  ];
}
