/** Where a run's episodes go, and the keys that the user typed. */
import type { Plan } from '../../settings/plan';

/** The endpoint's address, if these settings use one. */
export function endpointIn(settings: Plan['settings']): string | undefined {
  const text = (path: string): string => settings[path]?.trim() ?? '';
  const used = text('warmStart.source') === 'endpoint' || text('reward.judge') === 'true';
  return (used && text('endpoint.url')) || undefined;
}

/** By address, so that a link or a run file that names another never gets a key meant for this one. In memory only. */
export type EndpointKeys = Map<string, string>;
