/** The question of a row, with its accepted answers. */
import type { Question } from '../core/dataset';
import { isFields, type Value } from './json';
import type { Row } from './row';

export const QUESTION_FIELDS = ['question', 'query'];
export const ANSWER_FIELDS = ['answers', 'answer', 'golden_answers'];

/** Where an answer that is an object keeps its text, as in TriviaQA, DROP and verl's files. All of them are read. */
const INNER_FIELDS = ['value', 'aliases', 'spans', 'target', 'answer_text', ...ANSWER_FIELDS];
/** What marks another object of the row, such as `reward_model`, as the one that holds its answers. */
export const HELD_ANSWER_FIELDS = [...ANSWER_FIELDS, 'ground_truth'];

/** A text, a number, SQuAD's `{text}` (whose hub copies hold a list there), another object, or a list of those. */
function answerTexts(row: Row, value: Value | undefined): string[] {
  if (Array.isArray(value)) return value.flatMap((item) => answerTexts(row, item));
  if (!isFields(value)) return [row.asText(value, 'an answer')];
  const answer = row.child(value);
  if (answer.has('text') || answer.keys.length === 0) return answerTexts(answer, answer.get('text'));
  if (!answer.has(...INNER_FIELDS)) {
    throw answer.error(
      `an answer must be text, a number or {"text": "…"}. If it is under another key, map that, as in "answers=answer.${answer.keys[0].slice(0, 60)}".`,
    );
  }
  return INNER_FIELDS.filter((name) => answer.has(name)).flatMap((name) => answerTexts(answer, answer.get(name)));
}

/** The row, or else the one object in it that has answers. */
function holderOf(row: Row): { holder: Row; fields: string[] } {
  if (row.has(...ANSWER_FIELDS, 'answer_aliases')) return { holder: row, fields: ANSWER_FIELDS };
  const inner = row.keys.flatMap((key) => [row.get(key)].filter(isFields).map((value) => row.child(value)));
  const holders = [row, ...inner].filter((each) => each.has(...HELD_ANSWER_FIELDS));
  if (holders.length > 1)
    throw row.error('several objects in the row have answers. Map the right one, as in "answers=gold.answer".');
  return { holder: holders[0] ?? row, fields: HELD_ANSWER_FIELDS };
}

export function questionOf(row: Row): Question {
  const question = row.text(...QUESTION_FIELDS);
  if (question === '') throw row.error('the row has no question. Fill in "question", or remove the row.');

  const answerable = row.flag('answerable');
  const impossible = row.flag('is_impossible');
  // MuSiQue's unanswerable questions still carry the answer that their paragraphs no longer support.
  if (answerable === false || impossible === true) return { question, answers: [] };

  const { holder, fields } = holderOf(row);
  const given = (names: string[]): string[] =>
    names.filter((name) => holder.has(name)).flatMap((name) => answerTexts(holder, holder.get(name)));
  const texts = given(fields);
  const answers = [...new Set([...texts, ...given(['answer_aliases'])])].filter((answer) => answer !== '');
  const emptyList = holder.has(...fields) && texts.length === 0;
  if (answers.length === 0 && !(emptyList && answerable === undefined && impossible === undefined)) {
    throw row.error(
      `the question ${JSON.stringify(question.slice(0, 60))} has no answer. ` +
        'Fill in "answers", or add "answerable": false if it is meant to have none.',
    );
  }
  return { question, answers };
}
