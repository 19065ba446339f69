/** Two evaluations of the same tasks, compared task by task. */
import type { Transcript } from '../core/events';
import { mean, sum, wilsonInterval } from '../rl/statistics';
import { byTask, successOf } from '../train/samples';
import { meanWithInterval } from './intervals';

/** A task's graded episodes under the baseline, and under the checkpoint that is compared with it. */
export interface Pair {
  task: string;
  before: Transcript[];
  after: Transcript[];
}

export interface PairedScores {
  /** The tasks that both graded. Every other number is about these. */
  pairs: number;
  before: number;
  after: number;
  difference: number;
  /** The 95% interval of `difference`. Sampling gives none for a single pair. */
  interval: [low: number, high: number] | null;
  mended: number;
  broken: number;
  mendedTasks: string[];
  brokenTasks: string[];
}

/** A task that either side could not grade has no pair. */
export function pairsOf(before: readonly Transcript[], after: readonly Transcript[]): Pair[] {
  const baseline = byTask(before);
  return [...byTask(after)].flatMap(([task, episodes]) => {
    const other = baseline.get(task);
    return other ? { task, before: other, after: episodes } : [];
  });
}

export function gainOf({ before, after }: Pair): number {
  return successOf(after) - successOf(before);
}

/**
 * Newcombe's 95% interval for the difference of paired shares (1998, method 10), from outcomes of 0 and 1. It joins the two
 * Wilson intervals by the outcomes' correlation. A t interval is too narrow when few tasks change, and empty when none does.
 */
export function newcombeInterval(before: readonly number[], after: readonly number[]): [number, number] {
  const count = before.length;
  const [from, to] = [mean(before), mean(after)];
  const covariance = sum(before.map((passed, task) => passed * after[task])) / count - from * to;
  // The continuity correction applies only to a positive correlation.
  const corrected = covariance > 0 ? Math.max(0, covariance - 0.5 / count) : covariance;
  const spread = Math.sqrt(from * (1 - from) * to * (1 - to));
  const correlation = spread === 0 ? 0 : corrected / spread;
  const joined = (a: number, b: number): number => Math.sqrt(a ** 2 + b ** 2 - 2 * correlation * a * b);
  const [[fromLow, fromHigh], [toLow, toHigh]] = [wilsonInterval(from, count), wilsonInterval(to, count)];
  return [to - from - joined(to - toLow, fromHigh - from), to - from + joined(toHigh - to, from - fromLow)];
}

/**
 * Student's t on each task's own difference, which cannot leave −1 to 1. Equal differences would make it a single point,
 * however few they are, so each task then counts as one trial.
 */
function meansInterval(before: readonly number[], after: readonly number[]): PairedScores['interval'] {
  const range = meanWithInterval(after.map((share, task) => share - before[task]))?.range;
  if (!range) return null;
  const [low, high] = range;
  return high - low < 1e-9 ? newcombeInterval(before, after) : [Math.max(-1, low), Math.min(1, high)];
}

/** With several `samples`, a task's score is the share of them that passed, and it is mended if that rose. */
export function pairedScores(pairs: readonly Pair[], samples: number): PairedScores {
  const [before, after] = (['before', 'after'] as const).map((side) => pairs.map((pair) => successOf(pair[side])));
  const [mendedTasks, brokenTasks] = [1, -1].map((sign) =>
    pairs.filter((pair) => Math.sign(gainOf(pair)) === sign).map(({ task }) => task),
  );
  return {
    pairs: pairs.length,
    before: mean(before),
    after: mean(after),
    difference: mean(pairs.map(gainOf)),
    interval: samples > 1 ? meansInterval(before, after) : newcombeInterval(before, after),
    mended: mendedTasks.length,
    broken: brokenTasks.length,
    mendedTasks,
    brokenTasks,
  };
}
