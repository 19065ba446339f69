/** What `serve` and `api` do alike with a request. */
import type { IncomingMessage, Server } from 'node:http';
import { type AddressInfo, isIPv6 } from 'node:net';
import type { Denial } from './guard';
import { MAX_MESSAGE_BYTES } from './wire';

export function targetOf({ url = '' }: IncomingMessage): { path: string; query: URLSearchParams } {
  const [path, query] = url.split('?');
  return { path, query: new URLSearchParams(query) };
}

/** `undefined` if it is too long or was broken off. The rest of a long one is read, so that the client gets its answer. */
export async function bodyOf(request: IncomingMessage): Promise<string | undefined> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  try {
    for await (const chunk of request) {
      bytes += chunk.length;
      if (bytes <= MAX_MESSAGE_BYTES) chunks.push(chunk);
    }
  } catch {
    return undefined;
  }
  return bytes <= MAX_MESSAGE_BYTES ? Buffer.concat(chunks).toString() : undefined;
}

/** Of a JSON reply. A page that the guard let in may read it, and may send the headers that its client library adds. */
export function headersFor({ headers }: IncomingMessage, denial?: Denial): Record<string, string> {
  return {
    'Content-Type': 'application/json',
    'X-Content-Type-Options': 'nosniff',
    ...(headers.origin &&
      !denial && {
        'Access-Control-Allow-Origin': headers.origin,
        'Access-Control-Allow-Headers': headers['access-control-request-headers'] ?? 'Authorization, Content-Type',
      }),
  };
}

export function urlOf(server: Server): string {
  const { address, port } = server.address() as AddressInfo;
  return `http://${isIPv6(address) ? `[${address}]` : address}:${port}`;
}
