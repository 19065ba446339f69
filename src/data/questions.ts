/** The question of a row, with its accepted answers. */
import type { Question } from '../core/dataset';
import { isFields, type Value } from './json';
import type { Row } from './row';

export const QUESTION_FIELDS = ['question', 'query'];
export const ANSWER_FIELDS = ['answers', 'answer', 'golden_answers'];

/** A text, a number, SQuAD's `{text}` (whose hub copies hold a list there), or a list of those. */
function answerTexts(row: Row, value: Value | undefined): string[] {
  if (Array.isArray(value)) return value.flatMap((item) => answerTexts(row, item));
  if (!isFields(value)) return [row.asText(value, 'an answer')];
  const answer = row.child(value);
  if (!answer.has('text')) throw answer.error('an answer must be text, a number or {"text": "…"}.');
  return answerTexts(answer, answer.get('text'));
}

export function questionOf(row: Row): Question {
  const question = row.text(...QUESTION_FIELDS);
  if (question === '') throw row.error('the row has no question. Fill in "question", or remove the row.');

  const answerable = row.flag('answerable');
  const impossible = row.flag('is_impossible');
  // MuSiQue's unanswerable questions still carry the answer that their paragraphs no longer support.
  if (answerable === false || impossible === true) return { question, answers: [] };

  const given = (names: string[]): string[] =>
    names.filter((name) => row.has(name)).flatMap((name) => answerTexts(row, row.get(name)));
  const texts = given(ANSWER_FIELDS);
  const answers = [...new Set([...texts, ...given(['answer_aliases'])])].filter((answer) => answer !== '');
  const emptyList = row.has(...ANSWER_FIELDS) && texts.length === 0;
  if (answers.length === 0 && !(emptyList && answerable === undefined && impossible === undefined)) {
    throw row.error(
      `the question ${JSON.stringify(question.slice(0, 60))} has no answer. ` +
        'Fill in "answers", or add "answerable": false if it is meant to have none.',
    );
  }
  return { question, answers };
}
