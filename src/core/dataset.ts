/** Users' questions, passages and databases, whichever shape their files had. */
import type { RunConfig } from './config';
import type { Conversation } from './corpus';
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

/** Whether the run reads the user's files. Files that would be ignored are refused. */
export function takesData({ env, data, warmStart }: RunConfig): boolean {
  const reads = env.name === 'search' || env.name === 'sql' || warmStart.source === 'chats';
  if (reads || data.length === 0) return reads;
  throw new InputError(
    `The ${env.name} environment makes its own tasks, and would ignore ${data.join(', ')}. To train on your files, use the search-qa or sql preset, or for chats set warmStart.source=chats.`,
  );
}

/** Refuses data of which the run would ignore a part, or that lacks the chats it is to start on. */
export function checkAllUsed({ env, data, warmStart }: RunConfig, dataset: Dataset): void {
  const { questions, passages, chats = [], sqlQuestions = [], databases = [] } = dataset;
  const files = data.join(', ');
  if (warmStart.source !== 'chats' && chats.length > 0) {
    throw new InputError(
      `The chats in ${files} would be ignored. Set warmStart.source=chats and warmStart.demonstrations=${chats.length}, or leave them out.`,
    );
  }
  if (warmStart.source === 'chats' && chats.length === 0)
    throw new InputError('The data has no chats to warm-start on. Add a file with rows such as {"messages": […]}.');
  if (env.name !== 'sql' && sqlQuestions.length + databases.length > 0) {
    throw new InputError(
      `The ${env.name} environment would ignore the ${databases.length > 0 ? 'database' : 'gold queries'} in ${files}. Use the sql preset.`,
    );
  }
  if (env.name === 'sql' && questions.length + passages.length > 0) {
    throw new InputError(
      `The sql environment would ignore the passages, and the questions with no gold query, in ${files}. Give it a SQLite file and rows such as {"question": "…", "query": "SELECT …"}.`,
    );
  }
  if (env.name !== 'search' && questions.length + passages.length > 0) {
    throw new InputError(
      `The ${env.name} environment makes its own tasks, and would ignore the questions and passages in ${files}. Give it only chats, or use the search-qa preset.`,
    );
  }
}

/** What to ask for when a run that reads files has none. */
export function wantedData({ env }: RunConfig): string {
  if (env.name === 'sql') return 'questions with gold queries, and the SQLite file that they are about';
  return env.name === 'search' ? 'questions and passages' : 'chats';
}
