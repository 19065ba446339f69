import { once } from 'node:events';
import type { AddressInfo } from 'node:net';
import { fileURLToPath } from 'node:url';
import { type Command, interruption } from './command';
import { wholeNumber } from './flags';
import { servePage } from './page-server';

/** A browser keeps runs by address, so the port is the same each time. */
const DEFAULT_PORT = '4173';

export const page: Command = {
  usage: 'page [--port N]',
  summary: `Serve the built page to this machine, on port ${DEFAULT_PORT} unless named. Port 0 takes any that is free.`,
  flags: ['port', 'json'],
  async run({ flags }) {
    const folder = fileURLToPath(new URL('../web', import.meta.url));
    const server = await servePage(folder, wholeNumber('port', flags.port ?? DEFAULT_PORT));
    const stopped = once(interruption(), 'abort');
    const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/`;
    console.log(flags.json ? JSON.stringify({ event: 'page', url }) : `Rehearse is at ${url} until you press Ctrl-C.`);
    await stopped;
    server.close().closeAllConnections();
  },
};
