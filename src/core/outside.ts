/** What every part must know about an environment that lives on another server. */
import type { RunConfig } from './config';
import { InputError } from './errors';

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

const MAX_SERVERS = 256;
const PORT_RANGE = /^(\w+:\/\/[^/]+):(\d+)-(\d+)(\/.*)?$/;

export function isOutside({ name }: Pick<RunConfig['env'], 'name'>): boolean {
  return name === 'openenv' || name === 'appworld';
}

function expanded(address: string): string[] {
  const [, host, first, last, path = ''] = PORT_RANGE.exec(address) ?? [];
  if (host === undefined) return [address];
  const length = Number(last) - Number(first) + 1;
  if (length < 1 || length > MAX_SERVERS)
    throw new InputError(`env.url has the ports ${first}-${last}. Give 1 to ${MAX_SERVERS} ports, the lowest first.`);
  return Array.from({ length }, (_, i) => `${host}:${Number(first) + i}${path}`);
}

/** The servers in `env.url`, each once, as HTTP addresses with no slash at the end. */
export function serversOf({ name, url }: RunConfig['env']): string[] {
  if (url === undefined) throw new InputError(`env.name=${name} needs a server. Set env.url to its address.`);
  const all = url.split(/\s*,\s*/).flatMap(expanded);
  const servers = all.map((address) => {
    if (!URL.canParse(address)) throw new InputError(`env.url has ${address}, which is not an address.`);
    return new URL(address.replace(/^ws/, 'http')).href.replace(/(?<!\/)(\/ws)?\/*$/, '');
  });
  if (name === 'openenv' && servers.length > 1)
    throw new InputError('An OpenEnv server holds several episodes itself. Give one address, and set env.sessions.');
  return [...new Set(servers)];
}

/** `undefined` for an environment of this machine, which holds any number of episodes. */
export function seatingOf(env: RunConfig['env']): Seating | undefined {
  if (!isOutside(env)) return undefined;
  const separate = env.name === 'appworld';
  return { count: separate ? serversOf(env).length : env.sessions, separate };
}
