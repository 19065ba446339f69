/** The page's address: `#/view/item?v=1&job=assistant&seed=2&hide=runs`. It all stays after the `#`, so no server sees it. */
import type { Plan } from '../../host/plan';
import { DEFAULT_PRESET, PRESETS } from '../../host/presets';

export const VIEWS = {
  train: 'Train',
  inspect: 'Inspect',
  try: 'Try it',
  runs: 'Runs',
  lessons: 'Lessons',
  speed: 'Speed',
};
export type View = keyof typeof VIEWS;

export interface Route {
  view: View;
  /** A step or a lesson. */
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

function whyUnusable(version: string, preset: string): string | undefined {
  if (version !== VERSION) return 'This link was made by a newer version of Rehearse, so its settings were left out.';
  if (!Object.hasOwn(PRESETS, preset))
    return `This link names the job "${preset}", which does not exist, so its settings were left out.`;
  return undefined;
}

export function parseLink(hash: string): Link {
  const [, name = '', item = '', query = ''] = /^#?\/?([^/?]*)\/?([^?]*)\??(.*)$/s.exec(hash) ?? [];
  const { v = VERSION, job = DEFAULT_PRESET, hide = '', ...settings } = Object.fromEntries(new URLSearchParams(query));
  const problem = whyUnusable(v, job);
  return {
    view: Object.hasOwn(VIEWS, name) ? (name as View) : 'train',
    item,
    plan: query === '' || problem ? undefined : { preset: job, settings },
    hide: hide.split(',').filter(Boolean),
    problem,
  };
}

export function hashOf({ view, item, plan, hide }: Link): string {
  const query = new URLSearchParams(plan && { v: VERSION, job: plan.preset, ...plan.settings });
  if (hide.length > 0) query.set('hide', hide.join());
  return `#/${view}${item && `/${item}`}${query.size > 0 ? `?${String(query).replaceAll('%2C', ',')}` : ''}`;
}

export function samePlan(first: Plan, second: Plan): boolean {
  const text = ({ preset, settings }: Plan): string => JSON.stringify([preset, Object.entries(settings).sort()]);
  return text(first) === text(second);
}
