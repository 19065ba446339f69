/** Users' questions and passages, whichever shape their files had. */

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
