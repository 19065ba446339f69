import { once } from 'node:events';
import type { AddressInfo } from 'node:net';
import { fileURLToPath } from 'node:url';
import { InputError } from '../core/errors';
import { runRoutes } from '../watch/routes';
import { type Command, interruption } from './command';
import { wholeNumber } from './flags';
import { servePage, WATCH_PAGE } from './page-server';
import { inline } from './printable';

/** A browser keeps runs by address, so the port is the same each time. */
const DEFAULT_PORT = '4173';
const WATCH_PORT = '4174';

export const page: Command = {
  usage: 'page [--run DIR] [--port N]',
  summary: `Serve the built page to this machine, on port ${DEFAULT_PORT}. With --run, show that run live and read-only, on port ${WATCH_PORT}.`,
  flags: ['run', 'port', 'json'],
  async run({ flags, output }) {
    const { run } = flags;
    if (run === '') throw new InputError('Name the folder of a run with --run DIR.');
    const port = wholeNumber('port', flags.port ?? (run ? WATCH_PORT : DEFAULT_PORT));
    const watched = run ? await runRoutes(run) : undefined;
    const server = await servePage(fileURLToPath(new URL('../web', import.meta.url)), port, watched?.routes);
    const stopped = once(interruption(), 'abort');
    // If this port has served the whole page before, its service worker answers for `/`.
    const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}${run ? WATCH_PAGE : '/'}`;
    const waiting = watched?.status.state === 'empty' ? ' No run has begun there yet, so the page waits for one.' : '';
    output.print({ event: 'page', url }, `${inline(run ?? 'Rehearse')} is at ${url} until you press Ctrl-C.${waiting}`);
    await stopped;
    server.close().closeAllConnections();
  },
};
