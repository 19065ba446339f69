/** An advantage as a formula, for people. The result is not worked out here: a trace has the real one. */
import { mean, standardDeviation } from './statistics';

/** One token, for a method that `needs` scores. */
export interface ScoredToken {
  logprob: number;
  /** The critic's value, or the teacher's log-probability. */
  score: number;
  /** For every token of the step, the reward that came minus its score. */
  surprises: readonly number[];
}

export interface Formula {
  inWords: string;
  /** With the numbers of the group's episode at `index`. */
  filled(rewards: readonly number[], index: number, token?: ScoredToken): string;
}

export function show(value: number): string {
  const text = String(Number(Number(value).toFixed(4)));
  return text.startsWith('-') ? `(${text.replace('-', '−')})` : text;
}

export const LEAVE_ONE_OUT: Formula = {
  inWords: 'its reward − the mean reward of the others',
  filled(rewards, index) {
    const others = rewards.filter((_, i) => i !== index);
    if (others.length === 0) return 'alone in its group';
    return `${show(rewards[index])} − (${others.map(show).join(' + ')}) / ${others.length}`;
  },
};

export const STANDARDISED: Formula = {
  inWords: '(its reward − the group’s mean) / (the group’s standard deviation + 0.0001)',
  filled: (rewards, index) =>
    `(${show(rewards[index])} − ${show(mean(rewards))}) / (${show(standardDeviation(rewards))} + 0.0001)`,
};

export const CENTRED: Formula = {
  inWords: 'its reward − the group’s mean',
  filled: (rewards, index) => `${show(rewards[index])} − ${show(mean(rewards))}`,
};
