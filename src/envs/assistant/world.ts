/** A world is plain data: tables of rows. A table is generated from the world's seed when it is first touched. */
import type { Json, JsonObject } from '../../core/json';
import { derive } from '../../core/seed';
import { ApiError } from '../../sandbox';
import { Dice } from './dice';

export type Row<Fields extends JsonObject = JsonObject> = Fields & { id: number };

export interface World {
  seed: number;
  /** By the table's name. */
  now: Record<string, Row[]>;
  /** The same tables as the episode found them. */
  start: Record<string, Row[]>;
}

export function emptyWorld(seed: number): World {
  return { seed, now: {}, start: {} };
}

/** Makes the present state the one that changes are measured from. */
export function settle(world: World): void {
  world.start = structuredClone(world.now);
}

export function same(first: Json | undefined, second: Json | undefined): boolean {
  return first === second || JSON.stringify(first) === JSON.stringify(second);
}

export function hasFields(row: Row, fields: Partial<JsonObject>): boolean {
  return Object.keys(fields).every((name) => same(row[name], fields[name]));
}

export class Table<Fields extends JsonObject> {
  constructor(
    /** What one row is called, such as `file`. Unique among all apps: it keys the table's random stream. */
    readonly name: string,
    private readonly generate: (dice: Dice) => Fields[],
  ) {}

  /** The live rows: changing one changes the world. */
  rows(world: World): Row<Fields>[] {
    if (!world.now[this.name]) {
      const dice = new Dice(derive(world.seed, 'table', this.name));
      world.now[this.name] = this.generate(dice).map((fields, index) => ({ id: index + 1, ...fields }));
      world.start[this.name] = structuredClone(world.now[this.name]);
    }
    return world.now[this.name] as Row<Fields>[];
  }

  atStart(world: World): readonly Row<Fields>[] {
    this.rows(world);
    return world.start[this.name] as Row<Fields>[];
  }

  /** A missing row is the model's mistake. */
  get(world: World, id: number): Row<Fields> {
    const row = this.rows(world).find((other) => other.id === id);
    if (!row) throw new ApiError(`no ${this.name} has the id ${id}.`);
    return row;
  }

  /**
   * The id of a row that the episode removed is used again only for the very same fields. Putting a row back is then
   * no change, and a different row does not look like a change to the old one.
   */
  add(world: World, fields: Fields): Row<Fields> {
    const live = new Set(this.rows(world).map(({ id }) => id));
    const restored = this.atStart(world).find((was) => !live.has(was.id) && hasFields(was, fields));
    const last = [...this.atStart(world), ...this.rows(world)].reduce((most, { id }) => Math.max(most, id), 0);
    const row = { id: restored?.id ?? last + 1, ...fields };
    this.rows(world).push(row);
    return row;
  }

  remove(world: World, id: number): void {
    const rows = this.rows(world);
    rows.splice(rows.indexOf(this.get(world, id)), 1);
  }

  /** The first row that has these fields. */
  find(world: World, fields: Partial<Fields>): Row<Fields> | undefined {
    return this.rows(world).find((row) => hasFields(row, fields));
  }

  removeAll(world: World, chosen: (row: Row<Fields>) => boolean): void {
    for (const { id } of this.rows(world).filter(chosen)) this.remove(world, id);
  }

  /** Sets those of `fields` that are not undefined. */
  update(world: World, id: number, fields: Partial<Fields>): void {
    const given = Object.entries(fields).filter(([, value]) => value !== undefined);
    if (given.length === 0) throw new ApiError('nothing to change. See api_docs.');
    Object.assign(this.get(world, id), Object.fromEntries(given));
  }
}
