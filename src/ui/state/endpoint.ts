/** Where a run's episodes go, and the keys that the user typed. */
import type { Plan } from '../../settings/plan';
import { kept } from './kept';

/** The endpoint's address, if these settings use one. */
export function endpointIn(settings: Plan['settings']): string | undefined {
  const text = (path: string): string => settings[path]?.trim() ?? '';
  const used = text('warmStart.source') === 'endpoint' || text('reward.judge') === 'true';
  return (used && text('endpoint.url')) || undefined;
}

/** By address, so that a link or a run file that names another never gets a key meant for this one. In memory only. */
export type EndpointKeys = Map<string, string>;

/** The endpoint that a user's environment may ask outside training. */
export interface AgreedEndpoint {
  url: string;
  key?: string;
}

/** Set by a click beside its address. */
export const allowedEndpoint = kept<string | undefined>('try/allowed-endpoint', undefined, 'page');

export function agreedEndpoint(keys: EndpointKeys): AgreedEndpoint | undefined {
  const url = allowedEndpoint.get();
  return url === undefined ? undefined : { url, key: keys.get(url) };
}
