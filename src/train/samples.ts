/** Scores of tasks that were each played several times. */
import type { Metrics, Transcript } from '../core/events';
import { mean, passAtK } from '../rl/statistics';

type Samples = readonly Pick<Transcript, 'success'>[];

export function byTask(episodes: readonly Transcript[]): Map<string, Transcript[]> {
  const tasks = new Map<string, Transcript[]>();
  for (const episode of episodes) tasks.set(episode.task, [...(tasks.get(episode.task) ?? []), episode]);
  return tasks;
}

export function passesIn(samples: Samples): number {
  return samples.filter(({ success }) => success).length;
}

export function successOf(samples: Samples): number {
  return passesIn(samples) / samples.length;
}

/**
 * `pass@k` for k = 1, 2, 4 and so on up to `samples`. Faults may leave a task with fewer than k graded samples. It then has
 * no estimate, and `pass@k/tasks` counts those that do.
 */
export function passMetrics(tasks: readonly Samples[], samples: number): Metrics {
  const powers = Array.from({ length: Math.ceil(Math.log2(samples)) }, (_, power) => 2 ** power);
  const metrics: Metrics = {};
  for (const k of [...powers, samples]) {
    const enough = tasks.filter(({ length }) => length >= k);
    if (enough.length > 0) metrics[`pass@${k}`] = mean(enough.map((each) => passAtK(each.length, passesIn(each), k)));
    metrics[`pass@${k}/tasks`] = enough.length;
  }
  return metrics;
}
