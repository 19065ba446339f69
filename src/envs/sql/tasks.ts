/** From the user's questions to tasks: each finds its database and its split, and those that cannot be graded are set aside. */
import type { DataFile, SqlQuestion } from '../../core/dataset';
import type { Split } from '../../core/environment';
import { InputError } from '../../core/errors';
import { QueryError } from '../../sandbox/sqlite';
import { hash, splitOf } from '../split-by-hash';
import type { Database } from './database';

/** `database` is a file's name without its folder and ending, or empty where there is only one. */
export type SqlData = { question: string; hint: string; query: string; database: string };
type SqlTask = { id: string; data: SqlData };

export interface SqlTasks {
  bySplit: Record<Split, SqlTask[]>;
  leftOut: { question: string; reason: string }[];
}

const idOf = ({ name }: DataFile): string => name.replace(/^.*[\\/]/s, '').replace(/\.\w+$/, '');

function sameBytes({ bytes: a }: DataFile, { bytes: b }: DataFile): boolean {
  return a.length === b.length && a.every((byte, index) => byte === b[index]);
}

/** By the id that a question names. Copies of a file count as one. */
export function filesById(files: readonly DataFile[]): Map<string, DataFile> {
  const byId = new Map<string, DataFile>();
  for (const file of files) {
    const other = byId.get(idOf(file));
    if (other && !sameBytes(other, file))
      throw new InputError(
        `${other.name} and ${file.name} are different databases of one name. Rename or leave out one.`,
      );
    byId.set(idOf(file), other ?? file);
  }
  return byId;
}

/** The id of each question's database. One file serves questions that all name one database, whatever it is called. */
export function databaseIds(questions: readonly SqlQuestion[], files: ReadonlyMap<string, DataFile>): string[] {
  const named = new Set(questions.flatMap(({ database }) => database ?? []));
  if (files.size === 1 && named.size <= 1) return questions.map(() => '');
  return questions.map(({ question, database }) => {
    if (database !== undefined && files.has(database)) return database;
    const about = `The question ${JSON.stringify(question.slice(0, 60))}`;
    throw new InputError(
      database === undefined
        ? `${about} does not say which of the ${files.size} databases it is about. Add a column "db_id" with the file's name, such as "${[...files.keys()][0]}".`
        : `${about} is about the database "${database}", and no file has that name. Add ${database}.sqlite, or the folder that holds it.`,
    );
  });
}

function reasonToLeaveOut({ query, split }: SqlQuestion, database: Database): string | undefined {
  if (split === 'exclude') return 'its split is "exclude"';
  try {
    const result = database.query(query);
    if (result.rows.length === 0) return 'its gold query returns no rows';
    const hidden = database.hiddenTableIn(result);
    return hidden && `its gold query reads ${hidden}, which is not in env.tables`;
  } catch (error) {
    if (!(error instanceof QueryError)) throw error;
    const remedy = error.message.startsWith('instruction budget') ? ' (raise env.queryBudget)' : '';
    return `its gold query fails: ${error.message}${remedy}`;
  }
}

export function sqlTasks(
  questions: readonly SqlQuestion[],
  ids: readonly string[],
  open: (id: string) => Database,
): SqlTasks {
  const tasks: SqlTasks = { bySplit: { train: [], dev: [], test: [], challenge: [] }, leftOut: [] };
  const copies = new Map<string, number>();
  for (const [index, given] of questions.entries()) {
    const { question, hint = '', query } = given;
    const data = { question, hint, query, database: ids[index] };
    const reason = reasonToLeaveOut(given, open(data.database));
    if (reason) {
      tasks.leftOut.push({ question, reason });
      continue;
    }
    const questionHash = hash(
      question
        .toLowerCase()
        .replace(/[\s\p{P}]+/gu, ' ')
        .trim(),
    );
    const id = `${questionHash.slice(0, 12)}-${hash(JSON.stringify(data)).slice(0, 6)}`;
    const copy = (copies.get(id) ?? 0) + 1;
    copies.set(id, copy);
    const split = (given.split as Split | undefined) ?? splitOf(questionHash);
    tasks.bySplit[split].push({ id: copy === 1 ? id : `${id}-${copy}`, data });
  }
  for (const split of Object.values(tasks.bySplit)) split.sort((a, b) => (a.id < b.id ? -1 : 1));
  return tasks;
}
