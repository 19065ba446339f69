/** What the page says of jobs and runs. */

import { derive } from '../core/seed';
import type { Descriptor } from '../envs/descriptor';
import { ENVIRONMENTS } from '../envs/list';
import type { Plan } from '../settings/plan';
import { JOBS } from '../settings/presets';
import { isFromHub, shortModelName } from './format';
import type { Draft } from './workers/draft';
import type { RunSummary } from './workers/manager';

/** Whether the user brings the model, and with it the data or the environment. */
export const takesOwnInputs = (preset: string): boolean => isFromHub(JOBS[preset].settings.model);

/** The job's own, unless `env.name` chooses another. */
export function environmentOf({ preset, settings }: Plan): Descriptor | undefined {
  const chosen = settings['env.name']?.trim();
  return chosen ? ENVIRONMENTS.find(({ name }) => name === chosen) : JOBS[preset]?.environment;
}

export const usesDatabases = (plan: Plan): boolean => environmentOf(plan)?.data?.kind === 'databases';

/** A number that changes with the form, by which a kept result is told to be out of date. */
export function versionOf({ preset, settings, source, ownFolder, data, folder }: Draft): number {
  const files = [data, folder].map((list) => list?.map((file) => [file.name, file.size, file.lastModified]));
  return derive(0, JSON.stringify([preset, settings, source, files, ownFolder]));
}

/** What the user called it, or else its model, its method unless that is the default, and its seed. */
export function runName(summary: RunSummary | undefined): string {
  const { name, header } = summary ?? {};
  if (name || !header) return name || 'Unreadable run';
  const { model, method, seed } = header.config;
  return `${shortModelName(model)}, ${method === 'loop' ? '' : `${method}, `}seed ${seed}`;
}

/** The same, with a number if an older run has that name too. `runs` has the newest first. */
export function nameAmong(runs: readonly RunSummary[], id: string): string {
  const name = runName(runs.find((run) => run.id === id));
  const namesakes = runs.filter((run) => runName(run) === name).reverse();
  const place = namesakes.findIndex((run) => run.id === id);
  return place > 0 ? `${name} (${place + 1})` : name;
}

/** What training with these models would fetch, in words. */
export function downloadsFor(...models: (string | undefined)[]): string | undefined {
  const fetched = models.filter((model) => model && isFromHub(model));
  return fetched.length > 0 ? `${fetched.join(' and ')} from Hugging Face` : undefined;
}
