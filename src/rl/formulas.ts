/** Each method's advantage as a formula, for people. The result is not worked out here: a trace has the real one. */
import type { RunConfig } from '../core/config';
import type { Trace } from '../core/events';
import { mean, standardDeviation } from './statistics';

export interface Formula {
  inWords: string;
  /** With the numbers of the first token of the group's episode at `index`. */
  filled(rewards: readonly number[], index: number, trace?: Pick<Trace, 'logprobs' | 'scores'>): string;
}

function show(value: number): string {
  const text = String(Number(Number(value).toFixed(4)));
  return value < 0 ? `(${text.replace('-', '−')})` : text;
}

const leaveOneOut: Formula = {
  inWords: 'its reward − the mean reward of the others',
  filled(rewards, index) {
    const others = rewards.filter((_, i) => i !== index);
    if (others.length === 0) return 'alone in its group';
    return `${show(rewards[index])} − (${others.map(show).join(' + ')}) / ${others.length}`;
  },
};

const standardised: Formula = {
  inWords: '(its reward − the group’s mean) / (the group’s standard deviation + 0.0001)',
  filled: (rewards, index) =>
    `(${show(rewards[index])} − ${show(mean(rewards))}) / (${show(standardDeviation(rewards))} + 0.0001)`,
};

const centred: Formula = {
  inWords: 'its reward − the group’s mean',
  filled: (rewards, index) => `${show(rewards[index])} − ${show(mean(rewards))}`,
};

export const FORMULAS: Record<RunConfig['method'], Formula> = {
  loop: leaveOneOut,
  rloo: leaveOneOut,
  grpo: standardised,
  dapo: standardised,
  gspo: standardised,
  'dr-grpo': centred,
  sage: centred,
  reinforce: { inWords: 'its reward, with no baseline', filled: (rewards, index) => show(rewards[index]) },
  ppo: {
    inWords: 'for each token, the reward that came − what the critic expected, standardised over the whole step',
    filled: (rewards, index, trace) =>
      `first token: ${show(rewards[index])} − ${show(trace?.scores?.[0] ?? 0)}, standardised`,
  },
  distill: {
    inWords: 'for each token, the teacher’s log-probability − its own. The reward plays no part',
    filled: (_rewards, _index, trace) =>
      `first token: ${show(trace?.scores?.[0] ?? 0)} − ${show(trace?.logprobs[0] ?? 0)}`,
  },
};
