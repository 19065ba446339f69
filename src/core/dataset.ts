/** Users' questions and passages, whichever shape their files had. */
import type { RunConfig } from './config';
import { InputError } from './errors';

export interface Passage {
  title: string;
  text: string;
}

export interface Question {
  question: string;
  /** Every accepted answer; none if the question is unanswerable. */
  answers: string[];
  /** Indices of the only passages that this question may search. Without it, it searches them all. */
  scope?: number[];
}

export interface Dataset {
  questions: Question[];
  passages: Passage[];
}

export interface DataFile {
  name: string;
  bytes: Uint8Array;
}

export const NO_DATA: Dataset = { questions: [], passages: [] };

/** Whether the run's environment reads the user's files. Files that would be ignored are refused. */
export function takesData({ env, data }: RunConfig): boolean {
  if (env.name === 'search' || data.length === 0) return env.name === 'search';
  throw new InputError(
    `The ${env.name} environment makes its own tasks, and would ignore ${data.join(', ')}. To train on your files, use the search-qa preset.`,
  );
}
