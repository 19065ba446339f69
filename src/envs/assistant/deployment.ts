/** A deployment is what no instruction, doc or error states: the house rules. It also decides which APIs exist. */
import type { App } from './api';
import type { Dice } from './dice';

/** Each rule's values: that of `home`, that of `office`, and one that only pretraining draws. */
export const HOUSE_RULES = {
  /** The folder that archived files go to. */
  archive: ['attic', 'vault', 'storage'],
  /** What stands between a date and a file's name. */
  separator: ['_', '-', '.'],
  /** The list that a new to-do goes on. */
  list: ['inbox', 'backlog', 'agenda'],
  /** Who sees a payment. */
  visibility: ['friends', 'private', 'public'],
  /** The tag of a new note. */
  tag: ['journal', 'draft', 'misc'],
  /** The playlist that songs are saved to. */
  playlist: ['favorites', 'mix', 'keepers'],
  /** How a message is sent. */
  channel: ['sms', 'chat', 'pager'],
} as const;

export type Rules = Record<keyof typeof HOUSE_RULES, string>;

export interface Deployment {
  rules: Rules;
  /** Names of APIs that do not exist here. Each declares the API to use `instead`. */
  lacks: string[];
}

function rulesBy(choose: (values: readonly string[], rule: string) => string): Rules {
  return Object.fromEntries(Object.entries(HOUSE_RULES).map(([rule, values]) => [rule, choose(values, rule)])) as Rules;
}

export const DEPLOYMENTS = {
  home: { rules: rulesBy((values) => values[0]), lacks: ['rename_file'] },
  office: { rules: rulesBy((values) => values[1]), lacks: ['close_todo'] },
} satisfies Record<string, Deployment>;

export function drawDeployment(dice: Dice, apps: readonly App[]): Deployment {
  const replaceable = apps.flatMap(({ apis }) => apis.filter(({ instead }) => instead).map(({ name }) => name));
  return {
    rules: rulesBy((values, rule) => dice.at('rule', rule).pick(values)),
    lacks: replaceable.filter((name) => dice.at('lacks', name).chance(0.5)),
  };
}
