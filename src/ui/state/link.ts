/** The page's address: `#/view/item?v=1&job=assistant&seed=2&hide=runs`. It all stays after the `#`, so no server sees it. */

import { parseJson } from '../../core/json';
import type { Plan } from '../../settings/plan';
import { DEFAULT_PRESET, PRESETS } from '../../settings/presets';

export const VIEWS = {
  train: 'Train',
  inspect: 'Inspect',
  try: 'Try it',
  chat: 'Chat',
  runs: 'Runs',
  lessons: 'Lessons',
  speed: 'Speed',
};
export type View = keyof typeof VIEWS;

export interface Route {
  view: View;
  /** A step, a lesson or an agent. */
  item: string;
}

export interface Link extends Route {
  plan?: Plan;
  /** Views, parts of the page, and settings by their paths. */
  hide: string[];
  /** Why its settings were left out. */
  problem?: string;
}

const VERSION = '1';
const MAX_CHARACTERS = 100_000;
const MAX_DEPTH = 100;

/** A setting's value is read as JSON. */
function isTooDeep(text: string): boolean {
  let level = [parseJson(text)];
  for (let depth = 0; depth <= MAX_DEPTH && level.length > 0; depth++)
    level = level.flatMap((value) => (typeof value === 'object' && value !== null ? Object.values(value) : []));
  return level.length > 0;
}

function whyUnusable(version: string, { preset, settings }: Plan): string | undefined {
  if (Number(version) > Number(VERSION)) return 'was made by a newer version of Rehearse';
  if (version !== VERSION) return 'has a version that cannot be read';
  if (!Object.hasOwn(PRESETS, preset)) return `names the job "${preset.slice(0, 40)}", which does not exist`;
  if (Object.values(settings).some(isTooDeep)) return `has a value that is nested more than ${MAX_DEPTH} deep`;
  return undefined;
}

const leftOut = (cause: string): string => `This link ${cause}, so its settings were left out.`;

export function parseLink(hash: string): Link {
  if (hash.length > MAX_CHARACTERS) {
    const problem = leftOut(`has more than ${MAX_CHARACTERS.toLocaleString('en')} characters`);
    return { view: 'train', item: '', hide: [], problem };
  }
  const [, name = '', item = '', query = ''] = /^#?\/?([^/?]*)\/?([^?]*)\??(.*)$/s.exec(hash) ?? [];
  const { v = VERSION, job = DEFAULT_PRESET, hide = '', ...settings } = Object.fromEntries(new URLSearchParams(query));
  const plan = { preset: job, settings };
  const cause = whyUnusable(v, plan);
  return {
    view: Object.hasOwn(VIEWS, name) ? (name as View) : 'train',
    item,
    plan: query === '' || cause ? undefined : plan,
    hide: hide.split(',').filter(Boolean),
    problem: cause && leftOut(cause),
  };
}

export function hashOf({ view, item, plan, hide }: Link): string {
  const query = new URLSearchParams(plan && { v: VERSION, job: plan.preset, ...plan.settings });
  if (hide.length > 0) query.set('hide', hide.join());
  return `#/${view}${item && `/${item}`}${query.size > 0 ? `?${String(query).replaceAll('%2C', ',')}` : ''}`;
}

/** Letter for letter. `asksFor` compares the values, and needs the schema for that. */
export function samePlan(first: Plan, second: Plan): boolean {
  const text = ({ preset, settings }: Plan): string => JSON.stringify([preset, Object.entries(settings).sort()]);
  return text(first) === text(second);
}
