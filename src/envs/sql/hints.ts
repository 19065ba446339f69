/**
 * What the model reads after a query that failed or found nothing. A small model repeats a query that is only refused,
 * so we say what a person would look up next. Hints come from the database alone, and never from the gold query.
 */
import type { Cell } from '../../core/query-result';
import { shortError } from '../tools';
import { type Column, type Database, sameName } from './database';
import { TRY_AGAIN } from './prompt';
import { literal, quoted, tried } from './schema';

/** A column stands for another if this share of its first values are among the other's. */
const [SAMPLED_ROWS, LEAST_SHARE] = [100, 0.9];
const [MAX_VALUES, MAX_PLACES] = [3, 3];

function isNamedIn(query: string, name: string): boolean {
  const words = (text: string): string =>
    ` ${text
      .toLowerCase()
      .replace(/[^\p{L}\p{N}_]+/gu, ' ')
      .trim()} `;
  return words(query).includes(words(name));
}

/** All in one query, so that a hint costs one budget at most. Past that, there is no hint. */
function lookUp(database: Database, selects: string[], preamble = ''): Cell[] {
  if (selects.length === 0) return [];
  return (
    tried(database.query, `${preamble} SELECT ${selects.map((select) => `(${select})`).join(', ')}`)?.rows[0] ?? []
  );
}

/** Of `candidates`, the column that holds the same texts as `owners` do under another name. */
function standIn(database: Database, owners: Column[], candidates: Column[]): Column | undefined {
  if (owners.length === 0) return undefined;
  const known = owners.map(({ table, name }) => `SELECT ${quoted(name)} FROM ${quoted(table)}`).join(' UNION ');
  const shares = lookUp(
    database,
    candidates.map(
      ({ table, name }) =>
        `SELECT avg(typeof(v) = 'text' AND v IN "known values") FROM (SELECT ${quoted(name)} AS v FROM ${quoted(table)} LIMIT ${SAMPLED_ROWS})`,
    ),
    `WITH "known values" AS (${known})`,
  );
  return candidates.find((_, i) => Number(shares[i]) >= LEAST_SHARE);
}

export function afterError(database: Database, query: string, error: string): string {
  const said = shortError(error).content;
  const missing = /^no such column: (?:[^.]+\.)*(.+)$/.exec(error)?.[1];
  if (missing === undefined) return `${said}\n${TRY_AGAIN}`;
  const { columns } = database;
  const owners = columns.filter(({ name }) => sameName(name, missing));
  const lacking = columns.filter(
    ({ table }) => isNamedIn(query, table) && !owners.some((owner) => owner.table === table),
  );
  // A name that several tables have is a key to join on, and no other word for the missing one.
  const unique = lacking.filter(({ name }) => columns.filter((other) => sameName(other.name, name)).length === 1);
  const other = standIn(database, owners, unique);
  if (other) return `${said}\nCall sql again, with ${other.name} in place of ${missing}.`;
  const facts =
    owners.length > 0
      ? [`${missing} is a column of ${owners.map(({ table }) => table).join(', ')}.`]
      : [...new Set(lacking.map(({ table }) => table))].map(
          (table) =>
            `The columns of ${table} are ${lacking.flatMap((each) => (each.table === table ? each.name : [])).join(', ')}.`,
        );
  return [said, ...facts, TRY_AGAIN].join('\n');
}

/** Says where a text of the query really is, if the query looked elsewhere or spelt it in another case. */
export function afterNoRows(database: Database, query: string): string {
  const { columns } = database;
  const values = [...new Set(query.match(/'(?:[^']|'')+'/g))].slice(0, MAX_VALUES);
  const found = lookUp(
    database,
    values.flatMap((value) =>
      columns.map(
        ({ table, name }) =>
          `SELECT ${quoted(name)} FROM ${quoted(table)} WHERE ${quoted(name)} = ${value} COLLATE NOCASE LIMIT 1`,
      ),
    ),
  );
  const facts = values.flatMap((value, v) => {
    const places = columns
      .map((column, c) => ({ ...column, cell: found[v * columns.length + c] ?? null }))
      .filter(({ cell }) => cell !== null);
    const nearby = places.filter(({ table }) => isNamedIn(query, table));
    const searched = nearby.filter(({ name }) => isNamedIn(query, name));
    if (places.length === 0 || searched.some(({ cell }) => cell === value.slice(1, -1).replaceAll("''", "'")))
      return [];
    const shown = (searched.length > 0 ? searched : [...new Set([...nearby, ...places])]).slice(0, MAX_PLACES);
    return `${literal(shown[0].cell)} is found in ${shown.map(({ table, name }) => `${table}.${name}`).join(' and ')}.`;
  });
  return ['No rows.', ...facts, TRY_AGAIN].join('\n');
}
