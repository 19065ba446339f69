/** GiGPO (Feng et al. 2025): a turn also competes with the group's other turns that start from the same observation. */
import type { Trajectory } from '../core/trajectory';
import { centred } from './advantages';
import { returnsOf } from './turns';

const DISCOUNT = 0.95;

export function gigpo(trajectories: readonly Trajectory[], advantages: number[][]): number[][] {
  const returns = trajectories.flatMap((trajectory) => returnsOf(trajectory, DISCOUNT));
  // All first turns start from the task.
  const starts = trajectories.flatMap(({ turns }) => turns.map((_, turn) => turns[turn - 1]?.observation));
  const bonuses = new Map(
    [...new Set(starts)].map((start) => [start, centred(returns.filter((_, i) => starts[i] === start))]),
  );
  let next = 0;
  return advantages.map((own) => own.map((advantage) => advantage + (bonuses.get(starts[next++])?.shift() as number)));
}
