/** Users' questions, passages, databases and tasks, whichever shape their files had. */
import type { Conversation } from './corpus';
import type { JsonObject } from './json';

/** What a `split` column may say. */
export type GivenSplit = 'train' | 'dev' | 'test' | 'exclude';

/** When a file is read as rows of tasks. Otherwise its rows must be questions, passages or chats. */
export type AsTasks = 'always' | 'unless chats' | 'unless known';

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
  split?: GivenSplit;
}

/** A question about a database. */
export interface SqlQuestion {
  question: string;
  /** The gold query, whose rows are the answer. */
  query: string;
  /** The name of its database's file, without the ending. */
  database?: string;
  /** Shown to the model with the question. */
  hint?: string;
  split?: GivenSplit;
}

export interface Dataset {
  questions: Question[];
  passages: Passage[];
  /** For a warm start. */
  chats?: Conversation[];
  sqlQuestions?: SqlQuestion[];
  /** SQLite files. */
  databases?: DataFile[];
  /** For the user's own environment. A row's `split`, if it has one, is `train`, `dev` or `test`. */
  rows?: JsonObject[];
  /** The files give questions their splits, but the run was started without those. */
  ignoresSplits?: boolean;
}

export interface DataFile {
  name: string;
  bytes: Uint8Array;
}

export const NO_DATA: Dataset = { questions: [], passages: [] };
