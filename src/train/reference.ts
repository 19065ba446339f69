/** The policy that RL started from, which the KL term pulls towards. */
import type { Sequence, TokenScores } from '../core/policy';
import type { Parts } from './parts';

/** The learner lends its arrays to step 0's weights, so no second model is held. */
export async function scoreAtStart(
  { learner, store }: Pick<Parts, 'learner' | 'store'>,
  batch: readonly Sequence[],
  temperature: number,
  signal: AbortSignal,
): Promise<TokenScores[]> {
  const [now, start] = [await learner.snapshot(), await store.checkpoint(0)];
  learner.restore(start.learner);
  return learner.score(batch, temperature, signal).finally(() => learner.restore(now));
}
