/** Questions whose accepted answers a model could hardly write word for word, such as worked solutions. */
import type { Dataset } from '../../core/dataset';
import type { Note } from '../../core/environment';
import { wordsOf } from './terms';

const MOST_WORDS = 20;
/** GSM8K ends each worked solution with this, and then the result. */
const RESULT_MARK = /\s####\s*\S/;
const SHOWN_LENGTH = 60;

const isLong = (answer: string): boolean => wordsOf(answer).length > MOST_WORDS || RESULT_MARK.test(answer);

function opening(text: string): string {
  const characters = [...text.replace(/\s+/g, ' ')];
  return characters.slice(0, SHOWN_LENGTH).join('') + (characters.length > SHOWN_LENGTH ? '…' : '');
}

export function longAnswerNotes({ questions }: Dataset): Note[] {
  const long = questions.filter(({ answers }) => answers.length > 0 && answers.every(isLong));
  if (long.length === 0) return [];
  const worked = long.some(({ answers }) => RESULT_MARK.test(answers[0]));
  const remedy = worked ? 'Of a worked solution, keep only the result after "####".' : 'Give each a short answer.';
  return [
    {
      text: `The answers to ${long.length} of ${questions.length} questions are too long to match: a reply earns its reward only by repeating a whole answer. ${remedy}`,
      details: long.map(({ question, answers }) => `${opening(question)} → ${opening(answers[0])}`),
    },
  ];
}
