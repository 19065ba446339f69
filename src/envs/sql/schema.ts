/** A database's tables as the model reads them: a line each, with an example row. */
import { type Cell, cellText } from '../../core/query-result';
import { type Query, QueryError } from '../../sandbox/sqlite';

type Run = (sql: string) => Query;

const EXAMPLE_LENGTH = 40;

export const quoted = (name: string): string => `"${name.replaceAll('"', '""')}"`;

/** Nothing where SQLite refuses the query. */
export function tried(run: Run, sql: string): Query | undefined {
  try {
    return run(sql);
  } catch (error) {
    if (error instanceof QueryError) return undefined;
    throw error;
  }
}

/** Tables and views in the order of their making, without those that SQLite and its extensions keep for themselves. */
export function tableNames(inspect: Run): string[] {
  const { rows } = inspect(`
    SELECT name FROM sqlite_master WHERE type IN ('table', 'view') AND name NOT LIKE 'sqlite\\_%' ESCAPE '\\'
    AND name NOT IN (SELECT name FROM pragma_table_list WHERE type = 'shadow') ORDER BY rowid`);
  return rows.map(([name]) => String(name));
}

export function literal(cell: Cell): string {
  if (typeof cell === 'string') return `'${cellText(cell, EXAMPLE_LENGTH).replaceAll("'", "''")}'`;
  return cellText(typeof cell === 'number' && Math.abs(cell) > 1 ? Math.round(100 * cell) / 100 : cell);
}

/** `query` runs under a model's budgets, since a view's first row may take for ever. */
export function tableLine(table: string, inspect: Run, query: Run, isKeyword: (word: string) => boolean): string {
  const written = (name: Cell): string =>
    /^[a-z_]\w*$/i.test(String(name)) && !isKeyword(String(name)) ? String(name) : quoted(String(name));
  const references = new Map(
    inspect(`PRAGMA foreign_key_list(${quoted(table)})`).rows.map(([, , parent, column, key]) => [
      column,
      ` REFERENCES ${written(parent)}${key === null ? '' : `(${written(key)})`}`,
    ]),
  );
  const { columns } = inspect(`SELECT * FROM ${quoted(table)} LIMIT 0`);
  const example = tried(query, `SELECT * FROM ${quoted(table)} LIMIT 1`)?.rows[0];
  const definitions = columns.map((column) => `${written(column)}${references.get(column) ?? ''}`);
  const comment = example ? ` -- example row: (${example.map(literal).join(', ')})` : '';
  return `CREATE TABLE ${written(table)} (${definitions.join(', ')});${comment}`;
}
