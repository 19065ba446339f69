/** Users' questions, passages and databases, whichever shape their files had. */
import type { Conversation } from './corpus';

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

/** A question about a database. */
export interface SqlQuestion {
  question: string;
  /** The gold query, whose rows are the answer. */
  query: string;
  /** The name of its database's file, without the ending. */
  database?: string;
  /** Shown to the model with the question. */
  hint?: string;
  split?: 'train' | 'dev' | 'test' | 'exclude';
}

export interface Dataset {
  questions: Question[];
  passages: Passage[];
  /** For a warm start. */
  chats?: Conversation[];
  sqlQuestions?: SqlQuestion[];
  /** SQLite files. */
  databases?: DataFile[];
}

export interface DataFile {
  name: string;
  bytes: Uint8Array;
}

export const NO_DATA: Dataset = { questions: [], passages: [] };
