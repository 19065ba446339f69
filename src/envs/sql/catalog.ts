/** The user's databases and questions together. Each part is worked out when it is first needed. */
import type { DataFile, Dataset, SqlQuestion } from '../../core/dataset';
import type { Note } from '../../core/environment';
import { InputError } from '../../core/errors';
import { Sqlite } from '../../sandbox/sqlite';
import { chosenTables, Database, type DatabaseOptions, sameName } from './database';
import { databaseIds, filesById, type SqlTasks, sqlTasks } from './tasks';

const listed = (names: readonly string[]): string =>
  `${names.slice(0, 20).join(', ')}${names.length > 20 ? ` and ${names.length - 20} more` : ''}`;

/** One instance serves every database, since each query starts from the same state. */
let started: Promise<Sqlite> | undefined;

export class Catalog {
  private readonly questions: readonly SqlQuestion[];
  private readonly files: Map<string, DataFile>;
  private readonly ids: string[];
  private readonly opened = new Map<string, Database>();
  private screened?: SqlTasks;

  static async open(dataset: Dataset, options: DatabaseOptions): Promise<Catalog> {
    started ??= Sqlite.start();
    // A download that failed may work the next time.
    started.catch(() => (started = undefined));
    return new Catalog(await started, dataset, options);
  }

  private constructor(
    private readonly sqlite: Sqlite,
    { databases = [], sqlQuestions = [] }: Dataset,
    private readonly options: DatabaseOptions,
  ) {
    this.questions = sqlQuestions;
    this.files = filesById(databases);
    this.ids = databaseIds(sqlQuestions, this.files);
  }

  database(id: string): Database {
    const [only] = this.files.values();
    const database = this.opened.get(id) ?? new Database(this.sqlite, this.files.get(id) ?? only, this.options);
    this.opened.set(id, database);
    return database;
  }

  /** Checks each database, and runs every gold query. */
  get tasks(): SqlTasks {
    if (this.screened) return this.screened;
    for (const database of this.used) database.checkIntact();
    const tables = this.used.flatMap((database) => database.tables);
    const unknown = chosenTables(this.options).find((name) => !tables.some((table) => sameName(name, table)));
    if (unknown !== undefined)
      throw new InputError(`env.tables names "${unknown}", and there is no such table. The tables: ${listed(tables)}.`);
    const tasks = sqlTasks(this.questions, this.ids, (id) => this.database(id));
    if (tasks.leftOut.length === this.questions.length) {
      const [{ question, reason }] = tasks.leftOut;
      throw new InputError(
        `No question can be used. The first, ${JSON.stringify(question)}, is left out because ${reason}. Check that the questions are about this database.`,
      );
    }
    this.screened = tasks;
    return tasks;
  }

  get notes(): Note[] {
    const { leftOut } = this.tasks;
    const notes: Note[] = [];
    if (leftOut.length > 0) {
      notes.push({
        text: `${leftOut.length} of ${this.questions.length} questions cannot be graded, and are left out.`,
        details: leftOut.map(({ question, reason }) => `${JSON.stringify(question)}: ${reason}`),
      });
    }
    for (const { file, unreadable } of this.used) {
      if (unreadable.length > 0)
        notes.push({
          text: `${file.name}: these tables or views cannot be read, and are not shown.`,
          details: unreadable,
        });
    }
    const unused = [...this.files.values()].filter((file) => !this.used.some((database) => database.file === file));
    if (unused.length > 0)
      notes.push({ text: 'No question is about these databases.', details: unused.map(({ name }) => name) });
    return notes;
  }

  private get used(): Database[] {
    return [...new Set(this.ids)].map((id) => this.database(id));
  }
}
