import type { RunConfig } from '../../core/config';
import { InputError } from '../../core/errors';
import { browserPlatform } from '../../platform/browser/platform';
import { BROWSER_ACCESS } from '../../platform/browser/server-access';
import type { Platform } from '../../run/platform';
import type { AgreedEndpoint } from '../state/endpoint';

/** What the user has typed or agreed to. None of it comes from a run or a link. */
export interface Agreed {
  hubToken?: string;
  server?: string;
  endpoint?: AgreedEndpoint;
}

function notAgreed(url: string | undefined, setting: string): InputError {
  return new InputError(
    `The server at ${url} has not been agreed to. Write ${setting} just so, without quotes or escapes.`,
  );
}

/** It refuses any address but those that were agreed to. */
export function agreedPlatform(
  { env }: RunConfig,
  { hubToken, server, endpoint }: Agreed,
  onThreadLost: (cause: string) => void = () => {},
): Platform {
  if (env.url !== server) throw notAgreed(env.url, 'env.url');
  return {
    ...browserPlatform(onThreadLost, hubToken),
    serverAccess: BROWSER_ACCESS,
    endpointKey: endpoint?.key,
    async checkAddress({ endpoint: { url } }, group): Promise<void> {
      if (group === 'endpoint' && url !== endpoint?.url) throw notAgreed(url, 'endpoint.url');
    },
  };
}
