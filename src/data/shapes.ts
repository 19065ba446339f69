/** Tells what each object of a file is: a question, one with a gold query, a passage, a chat, a SQuAD article, or a wrapper around rows. */
import type { Conversation } from '../core/corpus';
import type { Passage, Question, SqlQuestion } from '../core/dataset';
import type { JsonObject } from '../core/json';
import { isChat, isMessageList, MESSAGE_FIELDS, missingHalf } from './chat-shapes';
import { chatOf } from './chats';
import { isFields, type Value } from './json';
import { legacyChatOf } from './legacy';
import { attachedPassages, passageOf, TEXT_FIELDS } from './passages';
import type { Place } from './place';
import { ANSWER_FIELDS, QUESTION_FIELDS, questionOf } from './questions';
import { Row } from './row';
import { rowAt } from './source';
import { splitCalled } from './splits';
import { isSqlRow, sqlQuestionsOf } from './sql-questions';

/** Questions with the passages that came with them. Either list may be empty. */
export interface Entry {
  questions: Question[];
  passages: Passage[];
  chat?: Conversation;
  sqlQuestions?: SqlQuestion[];
  /** A task of the user's own environment. */
  row?: JsonObject;
  /** What of the row is left out. */
  notes?: Set<string>;
}

export const WRAPPER_FIELDS = [
  'data',
  'rows',
  'items',
  'records',
  'examples',
  'questions',
  'passages',
  'corpus',
  'documents',
  'chats',
];

function listIn(row: Row, name: string): Value[] {
  const list = row.get(name);
  if (!Array.isArray(list)) throw row.error(`"${name}" must be a list.`);
  return list;
}

/** Public data has splits of other names too, so one that we do not know gets a note and no error. */
function withSplit(row: Row, notes: Set<string>): Question {
  const given = row.get('split') ?? '';
  const name = typeof given === 'object' ? '…' : row.asText(String(given), '"split"');
  const split = splitCalled(name);
  if (name !== '' && !split)
    notes.add(
      `the split ${JSON.stringify(name.slice(0, 40))} is not train, dev or test, so a hash places its questions`,
    );
  if (split === 'exclude') notes.add('questions whose split is "exclude" are left out');
  return split ? { ...questionOf(row), split } : questionOf(row);
}

function squadParagraph(paragraph: Row, title: string): Entry {
  if (!paragraph.has('qas')) {
    throw paragraph.error('there are paragraphs but no question. Give the row a "question", or each paragraph "qas".');
  }
  const text = paragraph.text('context');
  if (text === '') throw paragraph.error('the paragraph has no text. Fill in "context", or remove the paragraph.');
  const notes = new Set<string>();
  const questions = listIn(paragraph, 'qas').map((question) => withSplit(paragraph.child(question), notes));
  return { questions, passages: [{ title, text }], notes };
}

function chatEntry(row: Row): Entry {
  const notes = new Set<string>();
  return { questions: [], passages: [], chat: chatOf(row, notes), notes };
}

function* entriesOfRow(row: Row, besideDatabase: boolean, legacy: boolean): Generator<Entry> {
  const wrapped = WRAPPER_FIELDS.filter((name) => Array.isArray(row.get(name)));
  const has = (field: string): boolean => row.get(field) !== undefined;
  // A wrapper may describe its rows in fields such as `input` and `output`.
  const isWrapper = wrapped.some((name) => listIn(row, name).some(isFields)) && !MESSAGE_FIELDS.some(has);
  if ((has('messages') || (!legacy && !isWrapper && isChat(has))) && !QUESTION_FIELDS.some(has)) {
    yield legacy ? { questions: [], passages: [], chat: legacyChatOf(row) } : chatEntry(row);
  } else if (isSqlRow(row, besideDatabase)) {
    yield { questions: [], passages: [], sqlQuestions: sqlQuestionsOf(row) };
  } else if (row.get(...QUESTION_FIELDS, ...ANSWER_FIELDS) !== undefined) {
    const notes = new Set<string>();
    yield { questions: [withSplit(row, notes)], passages: attachedPassages(row), notes };
  } else if (row.has(...TEXT_FIELDS)) {
    yield { questions: [], passages: [passageOf(row)] };
  } else if (row.has('paragraphs')) {
    const title = row.text('title');
    for (const paragraph of listIn(row, 'paragraphs')) yield squadParagraph(row.child(paragraph), title);
  } else if (wrapped.length > 0) {
    for (const name of wrapped) yield* entriesOf(listIn(row, name), row.place, besideDatabase, legacy);
  } else {
    const fields =
      row.keys.length === 0 ? 'it is empty' : `its fields: ${row.keys.slice(0, 12).join(', ').slice(0, 200)}`;
    if (besideDatabase) throw row.error(`the row has no question (${fields}). It needs "question" and "query".`);
    const half = missingHalf(row);
    throw row.error(
      `the row has no question and no passage (${fields}). A question needs "question" and "answers"; a passage, "text"; a chat, "messages".` +
        (half ? ` As an instruction with its response, it has ${half}.` : ''),
    );
  }
}

export function* entriesOf(value: Value, place: Place, besideDatabase = false, legacy = false): Generator<Entry> {
  if (!Array.isArray(value)) {
    yield* entriesOfRow(new Row(value, place), besideDatabase, legacy);
    return;
  }
  const isTurn = (item: Value): boolean => isFields(item) && new Row(item, place).has('role', 'from');
  if (!legacy && value.every(isTurn) && isMessageList(value.map((item) => new Row(item, place)))) {
    yield chatEntry(new Row(rowAt(place, [['messages', value]]).value, place));
    return;
  }
  for (const [index, item] of value.entries())
    yield* entriesOfRow(new Row(item, { ...place, row: index + 1 }), besideDatabase, legacy);
}
