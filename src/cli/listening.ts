/** The flags that `serve` and `api` share. */
import { InputError } from '../core/errors';
import { type Access, guardOf, TOKEN_VARIABLE } from '../serve/guard';
import { type Flags, wholeNumber } from './flags';

export function within(flag: string, text: string, most: number): number {
  if (/^\d+$/.test(text) && Number(text) >= 1 && Number(text) <= most) return Number(text);
  throw new InputError(`--${flag} takes a whole number from 1 to ${most}, not "${text}".`);
}

/** It refuses what would leave the server open, before anything is loaded. */
export function listeningIn(
  flags: Flags,
  defaults: { port: string; connections: string },
): Access & { port: number; connections: number } {
  const options = {
    port: wholeNumber('port', flags.port ?? defaults.port),
    host: flags.host ?? '127.0.0.1',
    origins: flags.origin ?? [],
    token: process.env[TOKEN_VARIABLE] || undefined,
    connections: within('connections', flags.connections ?? defaults.connections, 65536),
  };
  guardOf(options);
  return options;
}
