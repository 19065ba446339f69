/** LOOP without its baseline: each episode is pushed by its own reward. It is here to show what the group is for. */
import { byOutcome } from './advantages';
import { show } from './formulas';
import { loop } from './loop';
import type { Method } from './method';

export const reinforce: Method = {
  ...loop,
  baseline: undefined,
  advantages: (groups) => byOutcome(groups, (rewards) => [...rewards]),
  formula: { inWords: 'its reward, with no baseline', filled: (rewards, index) => show(rewards[index]) },
};
