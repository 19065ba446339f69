import { createRequire } from 'node:module';
import type { ServerAccess, Socket } from '../../core/outside';
import { NODE_TRUST } from './trust';

/** Node 20 has no WebSocket of its own. Few runs need one, so `ws` is loaded on first use. */
export function nodeServerAccess(trusted = false): ServerAccess {
  const token = process.env.REHEARSE_SERVER_TOKEN?.trim() || undefined;
  return {
    token,
    trust: trusted ? NODE_TRUST : undefined,
    openSocket(url: string): Socket {
      const { WebSocket } = createRequire(import.meta.url)('ws') as typeof import('ws');
      return new WebSocket(url, { headers: token ? { Authorization: `Bearer ${token}` } : {} }) as unknown as Socket;
    },
  };
}
