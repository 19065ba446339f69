/** Going between a trajectory's turns and its tokens. */
import type { Trajectory, Turn } from '../core/trajectory';
import { sum } from './statistics';

/** Each sampled token gets its turn's number. */
export function spread({ turns }: Trajectory, perTurn: readonly number[]): Float32Array {
  return Float32Array.from(turns.flatMap(({ logprobs }, turn) => Array<number>(logprobs.length).fill(perTurn[turn])));
}

/** Each turn's number is its first token's. */
export function gather({ turns }: Trajectory, perToken: Float32Array): number[] {
  return turns.map((_, turn) => perToken[sum(turns.slice(0, turn).map(({ logprobs }) => logprobs.length))]);
}

/** What a trajectory was paid, and when. */
export interface Paid {
  turns: readonly Pick<Turn, 'reward'>[];
  outcome: { reward: number };
  offset?: number;
}

export function totalOf({ outcome, offset = 0 }: Paid): number {
  return outcome.reward + offset;
}

export function isPaidByTurn({ turns }: Paid): boolean {
  return turns.some(({ reward }) => reward !== undefined);
}

/** What each turn earned. The last turn gets whatever the earlier ones were not paid. */
export function turnRewardsOf({ turns, outcome }: Paid): number[] {
  const earlier = turns.slice(0, -1).map(({ reward = 0 }) => reward);
  return turns.length === 0 ? [] : [...earlier, outcome.reward - sum(earlier)];
}

/** The reward still to come at each turn. Every one of them has the whole offset, so a comparison cancels it. */
export function returnsOf(paid: Paid, discount = 1): number[] {
  const returns: number[] = [];
  for (const reward of turnRewardsOf(paid).toReversed()) returns.unshift(reward + discount * (returns[0] ?? 0));
  return returns.map((value) => value + (paid.offset ?? 0));
}

/**
 * For each turn, the reward that each of a group's episodes is judged by. That is its total or, where turns are paid for,
 * the reward still to come, of which an episode that is over has only the offset.
 */
export function rewardsAtTurns(group: readonly Paid[]): number[][] {
  const paidByTurn = group.some(isPaidByTurn);
  const [totals, returns] = [group.map(totalOf), group.map((each) => returnsOf(each))];
  return Array.from({ length: Math.max(0, ...returns.map(({ length }) => length)) }, (_, turn) =>
    paidByTurn && turn > 0 ? group.map(({ offset = 0 }, i) => returns[i][turn] ?? offset) : totals,
  );
}
