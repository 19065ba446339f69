/** SALT (arXiv 2510.20022), as we read it: turns of a group that took the same step from the same state share their credit. */
import type { Trajectory } from '../core/trajectory';
import { mean } from './statistics';
import { edgesOf } from './turn-graph';

/** Every turn takes the mean advantage of the turns on its edge. The sum over the group's turns is unchanged. */
export function salt(trajectories: readonly Trajectory[], advantages: number[][]): number[][] {
  const edges = edgesOf(trajectories);
  const [allEdges, allAdvantages] = [edges.flat(), advantages.flat()];
  return edges.map((own) => own.map((edge) => mean(allAdvantages.filter((_, turn) => allEdges[turn] === edge))));
}
