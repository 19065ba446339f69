/** What the page says of jobs and runs. */

import { ENVIRONMENTS } from '../envs/list';
import type { Plan } from '../settings/plan';
import { JOBS } from '../settings/presets';
import { isFromHub, shortModelName } from './format';
import type { RunSummary } from './workers/manager';

/** Whether the user brings the model, and with it the data or the environment. */
export const takesOwnInputs = (preset: string): boolean => isFromHub(JOBS[preset].settings.model);

/** Whether these settings give an environment on databases, which `env.name` can choose in any job. */
export function usesDatabases({ preset, settings }: Plan): boolean {
  const chosen = settings['env.name']?.trim();
  const environment = chosen ? ENVIRONMENTS.find(({ name }) => name === chosen) : JOBS[preset]?.environment;
  return environment?.data?.kind === 'databases';
}

/** What the user called it, or else its model and seed. */
export function runName(summary: RunSummary | undefined): string {
  const { name, header } = summary ?? {};
  return name || (header ? `${shortModelName(header.config.model)}, seed ${header.config.seed}` : 'Unreadable run');
}

/** What training with these models would fetch, in words. */
export function downloadsFor(...models: (string | undefined)[]): string | undefined {
  const fetched = models.filter((model) => model && isFromHub(model));
  return fetched.length > 0 ? `${fetched.join(' and ')} from Hugging Face` : undefined;
}
