/** A world is plain data: tables of rows. A table is generated from the world's seed when it is first touched. */
import type { JsonObject } from '../../core/json';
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

export class Table<Fields extends JsonObject> {
  /** What one row is called, such as `file`. Unique among all apps: it keys the table's random stream. */
  readonly name: string;
  private readonly generate: (dice: Dice) => Fields[];

  constructor(name: string, generate: (dice: Dice) => Fields[]) {
    this.name = name;
    this.generate = generate;
  }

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

  /** The id of a row that the episode removed is not used again, or the new row would look like a change to it. */
  add(world: World, fields: Fields): Row<Fields> {
    const last = [...this.atStart(world), ...this.rows(world)].reduce((most, { id }) => Math.max(most, id), 0);
    const row = { id: last + 1, ...fields };
    this.rows(world).push(row);
    return row;
  }

  remove(world: World, id: number): void {
    const rows = this.rows(world);
    rows.splice(rows.indexOf(this.get(world, id)), 1);
  }

  /** Sets those of `fields` that are not undefined. */
  update(world: World, id: number, fields: Partial<Fields>): void {
    const given = Object.entries(fields).filter(([, value]) => value !== undefined);
    if (given.length === 0) throw new ApiError('nothing to change. See api_docs.');
    Object.assign(this.get(world, id), Object.fromEntries(given));
  }
}
