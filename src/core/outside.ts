/** What an environment may reach beyond itself. No setting holds any of it, so no run, link or export can grant it. */
import type { Message } from './environment';
import type { Trust } from './trust';

/** The part of a WebSocket that the browser's and the `ws` package's share. */
export type Socket = Pick<WebSocket, 'send' | 'close' | 'addEventListener'>;

/** Gives the reply of the endpoint's model. An `InputError` means that no request can work. */
export type Ask = (request: { messages: Message[]; temperature: number }) => Promise<string>;

/** Leave to contact `env.url`, and the means. */
export interface ServerAccess {
  token?: string;
  openSocket(url: string): Socket;
  /** Refuses `env.url` if the user has not given or confirmed it. */
  checkServer?(): Promise<void>;
  /** For `context.ask`. */
  ask?: Ask;
  /** Hears each `console.log` of a user's environment. */
  print?(line: string): void;
  /** Only `--trust` gives it. */
  trust?: Trust;
}

/** How many episodes the environment can hold at once. An episode has a seat, numbered from 0, until it ends. */
export interface Seating {
  count: number;
  /** Each seat is a server of its own, which may fail alone. */
  separate: boolean;
}

/** The part of an access that only the trainer's thread has. A simulator worker calls it there. */
export type TrainerAccess = Required<Pick<ServerAccess, 'ask' | 'checkServer'>>;
