/** Going between a trajectory's turns and its tokens. */
import type { Trajectory } from '../core/trajectory';
import { sum } from './statistics';

/** Each sampled token gets its turn's number. */
export function spread({ turns }: Trajectory, perTurn: readonly number[]): Float32Array {
  return Float32Array.from(turns.flatMap(({ logprobs }, turn) => Array<number>(logprobs.length).fill(perTurn[turn])));
}

/** Each turn's number is its first token's. */
export function gather({ turns }: Trajectory, perToken: Float32Array): number[] {
  return turns.map((_, turn) => perToken[sum(turns.slice(0, turn).map(({ logprobs }) => logprobs.length))]);
}

/** The reward still to come at each turn. The last turn gets whatever the earlier ones were not paid. */
export function returnsOf({ turns, outcome }: Trajectory, discount = 1): number[] {
  const paid = turns.slice(0, -1).map(({ reward = 0 }) => reward);
  const returns = turns.length === 0 ? [] : [outcome.reward - sum(paid)];
  for (const reward of paid.toReversed()) returns.unshift(reward + discount * returns[0]);
  return returns;
}
