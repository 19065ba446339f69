/** One of the user's databases, with the run's budget, clock and choice of tables. */
import type { DataFile } from '../../core/dataset';
import { InputError } from '../../core/errors';
import { MAX_INSTRUCTIONS, type Query, QueryError, type Sqlite } from '../../sandbox/sqlite';
import type { OptionsOf } from '../descriptor';
import type { sql } from './descriptor';
import { quoted, tableLine, tableNames, tried } from './schema';

export type DatabaseOptions = Pick<OptionsOf<typeof sql>, 'tables' | 'queryBudget' | 'today'>;

/** A query's budget grows with the file, so that it can still read a large table a few times. */
const [BASE_INSTRUCTIONS, INSTRUCTIONS_A_BYTE] = [15_000_000, 4];
const DEFAULT_TODAY = '2026-01-01';

/** The names in `env.tables`. */
export function chosenTables({ tables = '' }: DatabaseOptions): string[] {
  return tables.split(',').flatMap((name) => name.trim() || []);
}

/** SQLite minds no case in a name. */
export const sameName = (a: string, b: string): boolean => a.toLowerCase() === b.toLowerCase();

export interface Column {
  table: string;
  name: string;
}

export class Database {
  /** Those that can be read, and those of them that the model is shown. */
  readonly tables: string[];
  readonly shown: string[];
  /** Such as a view of a table that is gone, or a virtual table of an extension. */
  readonly unreadable: string[];
  private lines?: string;
  private listed?: Column[];
  private reachable?: Set<string>;

  constructor(
    private readonly sqlite: Sqlite,
    readonly file: DataFile,
    private readonly options: DatabaseOptions,
  ) {
    const all = this.unlessDamaged(() => tableNames(this.inspect));
    this.tables = all.filter((table) => tried(this.inspect, `SELECT * FROM ${quoted(table)} LIMIT 0`));
    this.unreadable = all.filter((table) => !this.tables.includes(table));
    if (this.tables.length === 0) throw new InputError(`${file.name}: the database has no tables.`);
    const chosen = this.tables.filter((table) => chosenTables(options).some((name) => sameName(name, table)));
    this.shown = chosen.length > 0 ? chosen : this.tables;
  }

  /** Throws a `QueryError` for whatever is wrong with the query. */
  readonly query = (sql: string): Query => {
    const { queryBudget, today = DEFAULT_TODAY } = this.options;
    const { bytes } = this.file;
    const wanted = queryBudget ? 1e6 * queryBudget : BASE_INSTRUCTIONS + INSTRUCTIONS_A_BYTE * bytes.length;
    return this.sqlite.query(bytes, sql, { instructions: Math.min(wanted, MAX_INSTRUCTIONS), now: Date.parse(today) });
  };

  get schema(): string {
    const isKeyword = (word: string): boolean => this.sqlite.isKeyword(word);
    this.lines ??= this.shown.map((table) => tableLine(table, this.inspect, this.query, isKeyword)).join('\n');
    return this.lines;
  }

  /** Of the tables that are shown. */
  get columns(): Column[] {
    this.listed ??= this.shown.flatMap((table) =>
      this.inspect(`SELECT * FROM ${quoted(table)} LIMIT 0`).columns.map((name) => ({ table, name })),
    );
    return this.listed;
  }

  /** A table that the query read, and that neither is shown nor lies behind a view that is. */
  hiddenTableIn({ tables }: Query): string | undefined {
    this.reachable ??= new Set(
      this.shown.flatMap((name) => this.inspect(`SELECT * FROM ${quoted(name)} LIMIT 0`).tables),
    );
    const { reachable } = this;
    return this.tables.find((table) => tables.includes(table.toLowerCase()) && !reachable.has(table.toLowerCase()));
  }

  /** Reads every page. */
  checkIntact(): void {
    this.unlessDamaged(() => {
      const { rows } = this.inspect('PRAGMA quick_check(1)');
      // A row that breaks a constraint is reported too, and can be read all the same.
      if (String(rows[0][0]).startsWith('***')) throw new QueryError('its pages do not fit together');
    });
  }

  private readonly inspect = (sql: string): Query => this.sqlite.inspect(this.file.bytes, sql);

  private unlessDamaged<Result>(work: () => Result): Result {
    try {
      return work();
    } catch (error) {
      if (!(error instanceof QueryError)) throw error;
      throw new InputError(
        `${this.file.name}: the database is damaged (${error.message}). Copy it again, or mend it with the .recover command of sqlite3.`,
      );
    }
  }
}
