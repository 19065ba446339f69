import type { ServerAccess } from '../../core/outside';

/** A browser's WebSocket takes no headers, so there is no token. Use this only once the user has seen the address. */
export const BROWSER_ACCESS: ServerAccess = { openSocket: (url) => new WebSocket(url) };
