/** What a job's environment may reach, in this thread or in the simulator workers. */
import type { RunConfig } from '../core/config';
import { InputError } from '../core/errors';
import type { WarningEvent } from '../core/events';
import type { Ask, Seating, ServerAccess } from '../core/outside';
import { EndpointClient } from '../endpoint/client';
import { descriptorOf } from '../envs/list';
import type { Platform } from './platform';

export interface Reach {
  config: RunConfig;
  platform: Pick<Platform, 'endpointKey' | 'serverAccess' | 'checkAddress'>;
  signal?: AbortSignal;
  emit?(event: WarningEvent): void;
}

export const NOT_REPRODUCIBLE = 'not-reproducible';

const clients = new WeakMap<RunConfig['endpoint'], EndpointClient>();

/** A job's teacher, judge and environment share one client, and so one limit on requests. */
export function endpointClient({ config: { endpoint }, platform, emit }: Reach): EndpointClient {
  const client = clients.get(endpoint) ?? new EndpointClient(endpoint, platform.endpointKey, {}, emit);
  clients.set(endpoint, client);
  return client;
}

/** The request is made here, so the key reaches neither a worker nor the sandbox. */
function askFor(reach: Reach): Ask {
  const { config, platform, signal = new AbortController().signal, emit } = reach;
  let ready: Promise<EndpointClient> | undefined;
  async function connect(): Promise<EndpointClient> {
    const { url, model } = config.endpoint;
    if (!url || !model) throw new InputError('context.ask needs an endpoint. Set endpoint.url and endpoint.model.');
    await platform.checkAddress?.(config, 'endpoint');
    const message = `The environment asks ${model} at ${url}. Its replies may vary, so this run cannot be reproduced to the bit.`;
    emit?.({ event: 'warning', step: 0, code: NOT_REPRODUCIBLE, message });
    return endpointClient(reach);
  }
  return async (request) => {
    ready ??= connect();
    const { content } = await (await ready).complete(request, signal);
    if (content.trim() === '') throw new Error('the endpoint’s reply has no text');
    return content;
  };
}

/** A user's code words what the judge is sent, so the judge's address too must be one that she gave. */
export async function checkJudgeAddress({ config, platform }: Reach): Promise<void> {
  if (config.reward.judge && descriptorOf(config.env).origin === 'file')
    await platform.checkAddress?.(config, 'endpoint');
}

/** How many episodes may be open at once, if there is a limit. */
export function seatingOf({ env }: RunConfig, access?: ServerAccess): Seating | undefined {
  return descriptorOf(env).seating?.(env, access?.trust !== undefined);
}

/** Build a job's environment with this, rather than with the platform's own access. */
export function accessFor(reach: Reach, print?: ServerAccess['print']): ServerAccess | undefined {
  const { config, platform } = reach;
  const checkServer = async (): Promise<void> => {
    if (descriptorOf(config.env).origin === 'file') await platform.checkAddress?.(config, 'env');
  };
  return platform.serverAccess && { ...platform.serverAccess, ask: askFor(reach), checkServer, print };
}
