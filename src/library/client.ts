/** The caller's side. Each call gets a worker or a process of its own, since tfjs has one backend at a time. */
import { agentOn } from './agent-client';
import type { AgentEvent, Channel, Reported, ServiceApi } from './protocol';
import type { Library, Watching } from './types';

type Connect<Data> = (hear: (event: Reported) => void) => Channel<Data>;

/** How long work gets to stop by itself. Commits are atomic, so ending it by force loses no more. */
const STOP_GRACE_MS = 3000;

/** Leaves the channel open if the work succeeds. */
async function watched<Data, Result>(
  connect: Connect<Data>,
  { onEvent, signal: given }: Watching,
  work: (service: ServiceApi<Data>) => Promise<Result>,
): Promise<[Result, Channel<Data>]> {
  given?.throwIfAborted();
  const listenerFailed = new AbortController();
  const signal = AbortSignal.any([listenerFailed.signal, ...(given ? [given] : [])]);
  const channel = connect((event) => {
    try {
      if (!signal.aborted && event.event !== 'agent') onEvent?.(event);
    } catch (error) {
      listenerFailed.abort(error);
    }
  });
  let timer: ReturnType<typeof setTimeout> | undefined;
  const stop = (): void => {
    channel.call((service) => service.stop()).catch(() => {});
    timer = setTimeout(() => channel.close(), STOP_GRACE_MS);
  };
  signal.addEventListener('abort', stop);
  try {
    const result = await channel.call(work);
    signal.throwIfAborted();
    return [result, channel];
  } catch (error) {
    channel.close();
    throw signal.aborted ? signal.reason : error;
  } finally {
    signal.removeEventListener('abort', stop);
    clearTimeout(timer);
  }
}

function closing<Data, Result>([result, channel]: [Result, Channel<Data>]): Result {
  channel.close();
  return result;
}

export function libraryOn<Data>(connect: Connect<Data>): Library<Data> {
  return {
    train: async ({ onEvent, signal, ...request }) =>
      closing(await watched(connect, { onEvent, signal }, (service) => service.train(request))),
    evaluate: async ({ onEvent, signal, ...request } = {}) =>
      closing(await watched(connect, { onEvent, signal }, (service) => service.evaluate(request))),
    async loadAgent({ onEvent, signal, ...request } = {}) {
      const listeners = new Map<number, (event: AgentEvent) => void>();
      const sorting: Connect<Data> = (hear) =>
        connect((event) => (event.event === 'agent' ? listeners.get(event.id)?.(event) : hear(event)));
      const [, channel] = await watched(sorting, { onEvent, signal }, (service) => service.loadAgent(request));
      return agentOn(channel, listeners);
    },
  };
}
