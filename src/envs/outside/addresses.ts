import type { RunConfig } from '../../core/config';
import { InputError } from '../../core/errors';

const MAX_SERVERS = 256;
const PORT_RANGE = /^(\w+:\/\/[^/]+):(\d+)-(\d+)(\/.*)?$/;

function expanded(address: string): string[] {
  const [, host, first, last, path = ''] = PORT_RANGE.exec(address) ?? [];
  if (host === undefined) return [address];
  const length = Number(last) - Number(first) + 1;
  if (length < 1 || length > MAX_SERVERS)
    throw new InputError(`env.url has the ports ${first}-${last}. Give 1 to ${MAX_SERVERS} ports, the lowest first.`);
  return Array.from({ length }, (_, i) => `${host}:${Number(first) + i}${path}`);
}

/** The servers in `env.url`, each once, as HTTP addresses with no slash at the end. */
export function addressesIn({ name, url }: RunConfig['env']): string[] {
  if (url === undefined) throw new InputError(`env.name=${name} needs a server. Set env.url to its address.`);
  const all = url.split(/\s*,\s*/).flatMap(expanded);
  const servers = all.map((address) => {
    if (!URL.canParse(address)) throw new InputError(`env.url has ${address}, which is not an address.`);
    return new URL(address.replace(/^ws/, 'http')).href.replace(/(?<!\/)(\/ws)?\/*$/, '');
  });
  return [...new Set(servers)];
}
