/** Every environment, in the order in which the page offers their presets. A new one needs only its line here. */
import { appworld } from './appworld/descriptor';
import { assistant } from './assistant/descriptor';
import type { Descriptor } from './descriptor';
import { encyclopedia } from './encyclopedia/descriptor';
import { household } from './household/descriptor';
import { openenv } from './openenv/descriptor';
import { own } from './own/descriptor';
import { search } from './search/descriptor';
import { sql } from './sql/descriptor';

const LIST = [assistant, encyclopedia, household, sql, search, own, openenv, appworld] as const;

export type Listed = (typeof LIST)[number];
export const ENVIRONMENTS = LIST as readonly unknown[] as readonly Descriptor[];

/** `env` is of a checked config, so its name is in the list. */
export function descriptorOf(env: { name: string }): Descriptor {
  return ENVIRONMENTS.find(({ name }) => name === env.name) as Descriptor;
}
