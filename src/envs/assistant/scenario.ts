/** A scenario is a kind of task: it draws values, words them, prepares a world, and can both solve and grade it. */
import type { JsonObject } from '../../core/json';
import type { Rules } from './deployment';
import type { Dice } from './dice';
import type { Review } from './review';
import type { World } from './world';

/** Each value as a JavaScript expression: a literal, or the name of a function's parameter. */
export type Code<Values> = Record<keyof Values, string>;

/** What the author of a program knows, or believes. */
export interface Writer {
  rules: Code<Rules>;
  has(api: string): boolean;
  /** The text of a call, from expressions under their declared names. A solution reads the docs of these APIs first. */
  call(api: string, args?: Record<string, string>): string;
  /** The same for a listing, as an expression that joins all its pages. */
  all(api: string, args?: Record<string, string>): string;
}

export interface Scenario<Values extends JsonObject = JsonObject> {
  /** It keys the scenario's random streams, so renaming it changes its tasks. */
  name: string;
  difficulty: 1 | 2 | 3;
  /** Kept out of `train`, `dev` and `test`. */
  challenge?: true;
  loggedOut?: true;
  /** The task asks a question, and `program` leaves the answer in a variable called `answer`. */
  question?: true;
  draw(dice: Dice): Values;
  /** No instruction is used twice, so values and wordings together must give well over 33. */
  wordings(values: Values): string[];
  /** Adds what the task is about, and near misses, to a world that holds only distractors. */
  arrange?(world: World, values: Values, dice: Dice): void;
  /** The statements of a reference solution. */
  program(values: Code<Values>, writer: Writer): string[];
  /** The program runs a second time, with the value `next` in the place of `first`. */
  again?: { first: string; next: string };
  goals(review: Review, values: Values, rules: Rules): void;
}

/** Gives the other functions the type of what `draw` returns. */
export function scenario<Values extends JsonObject>(definition: Scenario<Values>): Scenario {
  return definition as unknown as Scenario;
}
