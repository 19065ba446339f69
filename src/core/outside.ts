/** What every part must know about an environment that lives on another server. */

/** The part of a WebSocket that the browser's and the `ws` package's share. */
export type Socket = Pick<WebSocket, 'send' | 'close' | 'addEventListener'>;

/** Leave to contact `env.url`, and the means. No setting holds it, so no run, link or export has the token. */
export interface ServerAccess {
  token?: string;
  openSocket(url: string): Socket;
}

/** How many episodes the environment can hold at once. An episode has a seat, numbered from 0, until it ends. */
export interface Seating {
  count: number;
  /** Each seat is a server of its own, which may fail alone. */
  separate: boolean;
}
