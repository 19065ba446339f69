import type { MessagePort, Worker } from 'node:worker_threads';
import type { Endpoint } from 'comlink';
import nodeAdapter from 'comlink/dist/umd/node-adapter.js';

/** A `worker_threads` port as Comlink wants it. */
export function endpointOf(port: Worker | MessagePort): Endpoint {
  return nodeAdapter(port as Parameters<typeof nodeAdapter>[0]);
}
