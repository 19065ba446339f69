/** SAGE (arXiv 2512.17102), as we read it: a rollout is two tasks in a row, and a skill that serves both earns a bonus. */
import type { Outcome } from '../core/environment';
import { ENDED_WITHOUT_CODE, USED_SKILL } from '../core/skills';
import { byOutcome, centred } from './advantages';
import { grpo } from './grpo';
import type { Method } from './method';

/** For the first task and the second. */
export function skillRewards([first, second]: readonly Outcome[]): [number, number] {
  const reused = Number(second.success) * (second.metrics?.[USED_SKILL] ?? 0);
  const own = ({ reward, metrics }: Outcome): number => reward - (metrics?.[ENDED_WITHOUT_CODE] ?? 0);
  return [own(first) + Number(first.success) * reused, own(second) + reused];
}

/** Each place in the chain is a group of its own. */
export const sage: Method = {
  ...grpo,
  chained: true,
  reward: ({ chain, outcome }) => (chain ? skillRewards(chain.outcomes)[chain.place] : outcome.reward),
  advantages: (groups) => byOutcome(groups, centred),
};
