/** Where a run's episodes go, and the keys that the user typed. */
import type { RunConfig } from '../../core/config';
import type { Descriptor } from '../../envs/descriptor';
import { descriptorOf } from '../../envs/list';
import type { Plan } from '../../settings/plan';
import { kept } from './kept';

/** The endpoint's address, if these settings use one. A user's own code may ask it at any time. */
export function endpointIn(settings: Plan['settings'], environment: Descriptor | undefined): string | undefined {
  const text = (path: string): string => settings[path]?.trim() ?? '';
  const used =
    environment?.origin === 'file' || text('warmStart.source') === 'endpoint' || text('reward.judge') === 'true';
  return (used && text('endpoint.url')) || undefined;
}

export function endpointOfRun(run: { settings: Plan['settings']; config: RunConfig }): string | undefined {
  return endpointIn(run.settings, descriptorOf(run.config.env));
}

/** By address, so that a link or a run file that names another never gets a key meant for this one. In memory only. */
export type EndpointKeys = Map<string, string>;

/** The endpoint that a user's environment may ask. */
export interface AgreedEndpoint {
  url: string;
  key?: string;
}

/** Set by a click beside its address. */
export const allowedEndpoint = kept<string | undefined>('try/allowed-endpoint', undefined, 'page');

export function agreedEndpoint(keys: EndpointKeys, url: string | undefined): AgreedEndpoint | undefined {
  return url === undefined ? undefined : { url, key: keys.get(url) };
}
