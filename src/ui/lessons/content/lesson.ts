/** A lesson is data: what to read, runs to make, and claims about those runs that can be checked. */
import { type Curves, type Metric, pointsOf } from '../../../experiment/curves';
import type { Plan } from '../../../settings/plan';
import { score } from '../../format';

/** One number from one of the lesson's runs. */
export interface Reading extends Metric {
  /** The arm, by its place. */
  arm: number;
  at: 'first' | 'last' | 'mean';
}

/** It holds if `high` exceeds `low` by more than `margin`. */
export interface Claim {
  /** With `{high}` and `{low}` where the numbers go. */
  text: string;
  high: Reading | number;
  low: Reading | number;
  margin: number;
  /** Its numbers are not shares, to be shown as percentages. */
  plain?: boolean;
}

export interface Lesson {
  id: string;
  title: string;
  /** Paragraphs. Backticks mark code, here and below. */
  before: string[];
  question: string;
  choices: string[];
  answer: number;
  /** What all arms share. */
  plan: Plan;
  /** A run for each. */
  arms: { name: string; settings: Plan['settings'] }[];
  charts: (Metric & { title: string; shares: boolean })[];
  claims: Claim[];
  after: string[];
}

export interface Finding {
  text: string;
  holds: boolean;
}

export const LESSON_SEED = 1;

export function armPlan({ plan, arms }: Lesson, arm: number, seed: number): Plan {
  return { preset: plan.preset, settings: { ...plan.settings, ...arms[arm].settings, seed: String(seed) } };
}

function read(reading: Reading | number, runs: readonly Curves[]): number {
  if (typeof reading === 'number') return reading;
  const values = pointsOf(runs[reading.arm], reading).map(({ value }) => value);
  if (reading.at === 'mean') return values.reduce((a, b) => a + b, 0) / values.length;
  return values.at(reading.at === 'first' ? 0 : -1) ?? Number.NaN;
}

/** `runs` has the finished run of each arm. */
export function findingsOf({ claims }: Lesson, runs: readonly Curves[]): Finding[] {
  return claims.map(({ text, margin, plain, ...sides }) => {
    const [high, low] = [read(sides.high, runs), read(sides.low, runs)];
    const show = (value: number): string => (plain ? value.toPrecision(2) : score(value));
    return { text: text.replace('{high}', show(high)).replace('{low}', show(low)), holds: high - low > margin };
  });
}

/** The bundled assistant, with the test split left alone. */
export function onAssistant(settings: Plan['settings']): Plan {
  return { preset: 'assistant', settings: { 'eval.test': 'false', ...settings } };
}

export const HELD_OUT = { split: 'dev', name: 'success' } as const;
export const HELD_OUT_CHART = { ...HELD_OUT, title: 'Held-out success', shares: true } as const;
