/** Who may use the server. */
import { createHash, timingSafeEqual } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import { BlockList, isIP, isIPv6 } from 'node:net';
import { InputError } from '../core/errors';

export interface Access {
  /** The address to listen on. */
  host: string;
  token?: string;
  /** Pages that may connect. */
  origins: readonly string[];
}

export interface Denial {
  status: number;
  detail: string;
}

export const TOKEN_VARIABLE = 'REHEARSE_SERVER_TOKEN';
const TOKEN = /^[\x21-\x7e]{16,}$/;

const LOOPBACK = new BlockList();
LOOPBACK.addSubnet('127.0.0.0', 8);
LOOPBACK.addAddress('::1', 'ipv6');

function isLoopback(name: string): boolean {
  return name === 'localhost' || (isIP(name) !== 0 && LOOPBACK.check(name, isIPv6(name) ? 'ipv6' : 'ipv4'));
}

const urlOf = (text: string): URL | undefined => (URL.canParse(text) ? new URL(text) : undefined);
const digest = (text: string): Buffer => createHash('sha256').update(text).digest();

function originOf(text: string): string {
  const url = urlOf(text);
  if (url && /^https?:$/.test(url.protocol)) return url.origin;
  throw new InputError(`--origin takes a page’s address, such as http://localhost:5173, not "${text}".`);
}

/** Refuses settings that would leave the server open. What it returns says why a request is denied, if it is. */
export function guardOf({ host, token, origins }: Access): (request: IncomingMessage) => Denial | undefined {
  if (host !== 'localhost' && isIP(host) === 0)
    throw new InputError(`--host takes an IP address of this machine, such as 127.0.0.1 or 0.0.0.0, not "${host}".`);
  if (token !== undefined && !TOKEN.test(token))
    throw new InputError(`${TOKEN_VARIABLE} must have 16 or more ASCII characters, and no spaces.`);
  if (token === undefined && !isLoopback(host))
    throw new InputError(
      `Other machines could reach ${host}. Set ${TOKEN_VARIABLE} to a secret that clients will send.`,
    );
  const allowed = origins.map(originOf);
  return ({ headers, method, url }) => {
    const own = urlOf(`http://${headers.host}`);
    // A site can point its own name at this machine, and its requests then have no foreign origin.
    if (token === undefined && !isLoopback(own?.hostname.replace(/^\[|\]$/g, '') ?? ''))
      return { status: 403, detail: 'Without a token, the server answers only to localhost and loopback addresses.' };
    if (headers.origin !== undefined && ![own?.origin, ...allowed].includes(headers.origin))
      return { status: 403, detail: 'Pages of this origin may not connect. Allow them with --origin.' };
    // A browser's preflight never carries the token, and is told nothing.
    if (token === undefined || url === '/health' || (method === 'OPTIONS' && !headers.upgrade)) return undefined;
    const given = /^Bearer (.+)$/i.exec(headers.authorization ?? '')?.[1] ?? '';
    if (timingSafeEqual(digest(given), digest(token))) return undefined;
    return { status: 401, detail: 'Send the server’s token in the header "Authorization: Bearer TOKEN".' };
  };
}
