/** Everything that an episode did to its world, row by row. */
import type { Json } from '../../core/json';
import { type Row, same, type World } from './world';

export interface Change {
  kind: 'added' | 'removed' | 'changed';
  table: string;
  /** As it is now, or as it was if it was removed. */
  row: Row;
  /** Of a `changed` row. Each field is a change of its own. */
  field?: string;
  /** That field at the start. */
  was?: Json;
}

function changesIn(table: string, start: readonly Row[], now: readonly Row[]): Change[] {
  const unmatched = new Map(start.map((row) => [row.id, row]));
  const changes: Change[] = [];
  for (const row of now) {
    const was = unmatched.get(row.id);
    unmatched.delete(row.id);
    if (!was) changes.push({ kind: 'added', table, row });
    else {
      const fields = Object.keys({ ...was, ...row }).filter((field) => !same(was[field], row[field]));
      changes.push(...fields.map((field): Change => ({ kind: 'changed', table, row, field, was: was[field] })));
    }
  }
  return [...changes, ...[...unmatched.values()].map((row): Change => ({ kind: 'removed', table, row }))];
}

export function changesOf({ start, now }: World): Change[] {
  return Object.keys(now)
    .sort()
    .flatMap((table) => changesIn(table, start[table], now[table]));
}

export function describeChange({ kind, table, row, field }: Change): string {
  return kind === 'changed' ? `the ${field} of ${table} ${row.id} was changed` : `${table} ${row.id} was ${kind}`;
}

/** With the values, for a reader. The agent never sees it. */
export function spellOutChange({ kind, table, row, field = '', was }: Change): string {
  const { id, ...fields } = row;
  const show = (value: Json | undefined): string => JSON.stringify(value ?? null);
  return kind === 'changed'
    ? `${table} ${id}: ${field} ${show(was)} → ${show(row[field])}`
    : `${table} ${id} ${kind}: ${show(fields)}`;
}
