/** A lesson is data: what to read, a prediction to make, and runs that bear it out or do not. */
import type { Metric } from '../../../experiment/curves';
import type { Plan } from '../../../settings/plan';
import type { Claim, Finding } from './claims';

export interface Lesson {
  id: string;
  /** Raise it when the plan, the arms or the choices change, so that earlier runs and predictions are not taken for its own. */
  version?: number;
  title: string;
  /** Paragraphs. Here and below, backticks mark code, and double asterisks mark a term in the sentence that defines it. */
  before: string[];
  question: string;
  choices: string[];
  answer: number;
  after: string[];
}

export interface LessonChart extends Metric {
  title: string;
  caption?: string;
  shares: boolean;
}

/** Its runs are trained on the student's computer. */
export interface TrainingLesson extends Lesson {
  /** What all arms share. */
  plan: Plan;
  /** A run for each. */
  arms: { name: string; settings: Plan['settings'] }[];
  charts: LessonChart[];
  claims: Claim[];
}

/** It is about the recorded run on GeoQuery, and trains nothing. */
export interface RecordedLesson extends Lesson {
  findings: Finding[];
}

export const LESSON_SEED = 1;

/** What the browser keeps a lesson's prediction and runs under. */
export function keyOf({ id, version = 1 }: Pick<Lesson, 'id' | 'version'>): string {
  return version === 1 ? id : `${id}-v${version}`;
}

export function armPlan({ plan, arms }: TrainingLesson, arm: number, seed: number): Plan {
  return { preset: plan.preset, settings: { ...plan.settings, ...arms[arm].settings, seed: String(seed) } };
}

/** A bundled job, with the test split left alone. */
export function onJob(preset: 'assistant' | 'household', settings: Plan['settings']): Plan {
  return { preset, settings: { 'eval.test': 'false', ...settings } };
}

export const HELD_OUT = { split: 'dev', name: 'success' } as const;
export const HELD_OUT_CHART: LessonChart = {
  ...HELD_OUT,
  title: 'Held-out success',
  caption:
    'This is the share of tasks passed, among tasks that the agent never trains on. The band shows how far the score could be off by chance. An episode is left out only if it could not be checked.',
  shares: true,
};
