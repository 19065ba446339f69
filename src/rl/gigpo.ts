/** GiGPO (Feng et al. 2025): a turn also competes with the group's other turns that start from the same observation. */
import type { Trajectory } from '../core/trajectory';
import { centred } from './advantages';
import type { Baseline } from './method';
import { returnsOf } from './turns';

export const DISCOUNT = 0.95;

/** For each turn, a number that it shares with those that start from the same observation. First turns start from the task. */
export function startsOf(trajectories: readonly Trajectory[]): number[][] {
  const starts = trajectories.map(({ turns }) => turns.map((_, turn) => turns[turn - 1]?.observation));
  const numbers = new Map([...new Set(starts.flat())].map((start, number) => [start, number]));
  return starts.map((own) => own.map((start) => numbers.get(start) as number));
}

/** Turns are compared by the same rule as the method's episodes, so that the two terms are on one scale. */
export function gigpo(
  trajectories: readonly Trajectory[],
  advantages: number[][],
  baseline: Baseline = centred,
): number[][] {
  const returns = trajectories.flatMap((trajectory) => returnsOf(trajectory, DISCOUNT));
  const starts = startsOf(trajectories).flat();
  const terms = [...new Set(starts)].map((start) => baseline(returns.filter((_, i) => starts[i] === start)));
  let next = 0;
  return advantages.map((own) => own.map((advantage) => advantage + (terms[starts[next++]].shift() as number)));
}
