/** Questions with a gold query: plain rows, those of Spider and BIRD, and the entries of text2sql-data. */
import type { SqlQuestion } from '../core/dataset';
import { isFields, type Value } from './json';
import { ANSWER_FIELDS } from './questions';
import type { Row } from './row';
import { splitCalled } from './splits';

export const GOLD_FIELDS = ['sql', 'gold_sql', 'gold_query', 'sql_query'];
export const DATABASE_FIELDS = ['db_id', 'database'];
export const HINT_FIELDS = ['evidence', 'hint'];

function splitOf(row: Row, field: string): Pick<SqlQuestion, 'split'> {
  const given = row.text(field);
  // Some of text2sql-data's sets are numbered into folds, none of which is for training or for testing.
  if (given === '' || (field === 'question-split' && /^\d+$/.test(given))) return {};
  const split = splitCalled(given);
  if (!split) throw row.error(`"${field}" is ${JSON.stringify(given.slice(0, 40))}. Write train, dev or test.`);
  return { split };
}

/** Beside a database, a row is for the database even if it also has answers. */
export function isSqlRow(row: Row, besideDatabase: boolean): boolean {
  if (row.has('sentences') && row.has('sql')) return true;
  if (besideDatabase) return row.has('question', 'query', ...GOLD_FIELDS);
  return (
    row.has('question') && row.has('query', ...GOLD_FIELDS) && !row.has(...ANSWER_FIELDS, 'answerable', 'is_impossible')
  );
}

function plainQuestion(row: Row): SqlQuestion {
  // In Spider, `sql` is the query's syntax tree.
  const [question, query] = [row.text('question'), row.text('query', ...GOLD_FIELDS)];
  if (question === '') throw row.error('the row has no question. Fill in "question", or remove the row.');
  if (query === '') {
    throw row.error(
      `the question ${JSON.stringify(question.slice(0, 60))} has no gold query. Fill in "query", or remove the row.`,
    );
  }
  const [database, hint] = [row.text(...DATABASE_FIELDS), row.text(...HINT_FIELDS)];
  return { question, query, ...(database && { database }), ...(hint && { hint }), ...splitOf(row, 'split') };
}

function listIn(row: Row, name: string): Value[] {
  const list = row.get(name) ?? [];
  return Array.isArray(list) ? list : [list];
}

/** In one pass and the longest name first, so that `city1` is found neither in `city10` nor in a value. */
function filledIn(text: string, values: ReadonlyMap<string, string>, written: (value: string) => string): string {
  const names = [...values.keys()].filter(Boolean).sort((a, b) => b.length - a.length);
  if (names.length === 0) return text;
  const pattern = new RegExp(names.map((name) => name.replace(/[^\w]/g, '\\$&')).join('|'), 'g');
  return text.replace(pattern, (name) => written(values.get(name) as string));
}

/** One query and its wordings. A variable that a wording leaves blank takes the entry's example. */
function* templateQuestions(entry: Row): Generator<SqlQuestion> {
  const template = entry.asText(listIn(entry, 'sql')[0], '"sql"');
  if (template === '') throw entry.error('the entry has no query. Fill in "sql", or remove the entry.');
  const variables = listIn(entry, 'variables').map((variable) => entry.child(variable));
  const examples = variables.map((variable) => [variable.text('name'), variable.text('example')] as const);
  for (const sentence of listIn(entry, 'sentences').map((value) => entry.child(value))) {
    const given = sentence.get('variables');
    const own = isFields(given)
      ? given.entries.map(([name, value]) => [name, sentence.asText(value, name)] as const)
      : [];
    const values = new Map([...examples, ...own.filter(([, value]) => value !== '')]);
    const question = filledIn(sentence.text('text'), values, String);
    if (question === '') throw sentence.error('the sentence has no text. Fill in "text", or remove the sentence.');
    // Its queries hold text in double quotes.
    const query = filledIn(template, values, (value) => value.replaceAll('"', '""'));
    yield { question, query, ...splitOf(sentence, 'question-split') };
  }
}

export function sqlQuestionsOf(row: Row): SqlQuestion[] {
  return row.has('sentences') ? [...templateQuestions(row)] : [plainQuestion(row)];
}
