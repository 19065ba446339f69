/** Runs queries on a SQLite file, read-only and under budgets. See docs/reference/sandbox.md. */
import type { Cell, QueryResult } from '../../core/query-result';
import { MAX_INSTRUCTIONS, QueryError, SqliteMachine } from './machine';
import { type Outside, registerVfs } from './vfs';

export { MAX_INSTRUCTIONS, QueryError };

export interface QueryOptions {
  /** Steps of SQLite's own code, those inside its functions included. */
  instructions: number;
  /** What `'now'` is, in milliseconds since 1970. */
  now: number;
}

export interface Query extends QueryResult {
  /** The tables and views that it read, in lower case. */
  tables: string[];
}

const MAX_ROWS = 100_000;
const MAX_RESULT_BYTES = 16 * 2 ** 20;
/** What a cell counts for beside its content. */
const CELL_BYTES = 32;

const [OK, DENY, AUTH, ROW, DONE] = [0, 1, 23, 100, 101];
const [INTEGER, FLOAT, TEXT, BLOB] = [1, 2, 3, 4];
const ACTIONS = { pragma: 19, read: 20, select: 21, update: 23, function: 31, recursive: 33 };
const OPEN_READ_ONLY = 1;
/** `SQLITE_DBCONFIG_DQS_DML` and `_DDL`. Public datasets put strings in double quotes, as Python's sqlite3 lets them. */
const DOUBLE_QUOTED_STRINGS = [1013, 1014];
const ONLY_SELECT = 'the database is read-only, and only SELECT is allowed';

export class Sqlite {
  private outside!: Outside;
  private trusted = false;
  private tables = new Set<string>();
  private readonly authorizer: number;

  static async start(): Promise<Sqlite> {
    return new Sqlite(await SqliteMachine.start());
  }

  private constructor(private readonly machine: SqliteMachine) {
    registerVfs(machine, () => this.outside);
    this.authorizer = machine.functionPointer(Array(6).fill('i32'), (_data: number, action: number, subject: number) =>
      this.allows(action, machine.textAt(subject).toLowerCase()) ? OK : DENY,
    );
    machine.save();
  }

  /** One `SELECT` that a model or a user wrote. Whatever is wrong with it is thrown as a `QueryError`. */
  query(file: Uint8Array, sql: string, { instructions, now }: QueryOptions): Query {
    this.outside = { file, now, onRead: (bytes) => this.machine.spend(bytes / 16) };
    this.trusted = false;
    return this.machine.run(instructions, () => this.execute(sql));
  }

  /** One statement of our own, which may be a pragma and may read the whole file. */
  inspect(file: Uint8Array, sql: string): Query {
    this.outside = { file, now: 0, onRead: () => this.machine.refuel(MAX_INSTRUCTIONS) };
    this.trusted = true;
    return this.machine.run(MAX_INSTRUCTIONS, () => this.execute(sql));
  }

  isKeyword(word: string): boolean {
    const { machine } = this;
    return machine.run(
      MAX_INSTRUCTIONS,
      () => machine.c.sqlite3_keyword_check(machine.cString(word), word.length) !== 0,
    );
  }

  private allows(action: number, subject: string): boolean {
    if (action === ACTIONS.read) this.tables.add(subject);
    if (this.trusted) return true;
    // SQLite asks for these two itself: as it declares a virtual table such as json_each, and in a full-text search.
    if (action === ACTIONS.update) return subject === 'sqlite_master';
    if (action === ACTIONS.pragma) return subject === 'data_version' && this.tables.size > 0;
    return [ACTIONS.read, ACTIONS.select, ACTIONS.function, ACTIONS.recursive].includes(action);
  }

  private execute(sql: string): Query {
    const { machine } = this;
    const { c, view } = machine;
    if (sql.includes('\0')) throw new QueryError('the query holds a NUL character');
    this.tables = new Set();
    const [handle, tail] = [c.malloc(4), c.malloc(4)];
    const opened = c.sqlite3_open_v2(machine.cString('data'), handle, OPEN_READ_ONLY, 0);
    const database = view.getInt32(handle, true);
    const check = (code: number): void => {
      if (code !== OK) throw new QueryError(code === AUTH ? ONLY_SELECT : machine.textAt(c.sqlite3_errmsg(database)));
    };
    check(opened);
    for (const option of DOUBLE_QUOTED_STRINGS) c.sqlite3__wasm_db_config_ip(database, option, 1, 0);
    c.sqlite3_set_authorizer(database, this.authorizer, 0);

    view.setInt32(tail, machine.cString(sql), true);
    check(c.sqlite3_prepare_v2(database, view.getInt32(tail, true), -1, handle, tail));
    const statement = view.getInt32(handle, true);
    if (statement === 0) throw new QueryError('the query is empty');
    if (!c.sqlite3_stmt_readonly(statement)) throw new QueryError(ONLY_SELECT);
    // Only comments and semicolons may follow.
    const rest = c.sqlite3_prepare_v2(database, view.getInt32(tail, true), -1, handle, tail);
    if (rest !== OK || view.getInt32(handle, true) !== 0) throw new QueryError('give one statement at a time');

    const indices = [...Array(c.sqlite3_column_count(statement)).keys()];
    const columns = indices.map((index) => machine.textAt(c.sqlite3_column_name(statement, index)));
    const rows: Cell[][] = [];
    let room = MAX_RESULT_BYTES;
    const take = (bytes: number): number => {
      room -= bytes;
      if (room < 0) throw new QueryError('result budget exceeded: the result is too large');
      return bytes;
    };
    for (let code = c.sqlite3_step(statement); code !== DONE; code = c.sqlite3_step(statement)) {
      if (code !== ROW) check(code);
      if (rows.length === MAX_ROWS) throw new QueryError(`row budget exceeded: the result has over ${MAX_ROWS} rows`);
      take(CELL_BYTES * indices.length);
      rows.push(indices.map((index) => this.cellOf(statement, index, take)));
    }
    return { columns, rows, tables: [...this.tables] };
  }

  private cellOf(statement: number, column: number, take: (bytes: number) => number): Cell {
    const { c, bytes } = this.machine;
    const type = c.sqlite3_column_type(statement, column);
    if (type === FLOAT) return c.sqlite3_column_double(statement, column);
    if (type === INTEGER) {
      const integer = BigInt(c.sqlite3_column_int64(statement, column));
      return Number.isSafeInteger(Number(integer)) ? Number(integer) : integer;
    }
    if (type !== TEXT && type !== BLOB) return null;
    const length = take(c.sqlite3_column_bytes(statement, column));
    if (type === TEXT) return this.machine.textAt(c.sqlite3_column_text(statement, column), length);
    const start = c.sqlite3_column_blob(statement, column);
    return bytes.slice(start, start + length);
  }
}
