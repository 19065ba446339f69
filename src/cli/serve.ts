import { once } from 'node:events';
import { InputError } from '../core/errors';
import { descriptorOf } from '../envs/list';
import { datasetFor } from '../platform/node/files';
import { type Command, interruption, openRun } from './command';
import { COMMON_FLAGS, configFrom } from './flags';
import { listeningIn, within } from './listening';
import { printable } from './printable';

/** OpenEnv's own. */
const DEFAULT_PORT = '8000';

export const serve: Command = {
  usage: 'serve [--run DIR] [--port N] [--host ADDRESS] [--origin URL] [--connections N] [--idle SECONDS]',
  summary: `Serve an environment over the OpenEnv protocol, on port ${DEFAULT_PORT} of this machine unless named.`,
  flags: [...COMMON_FLAGS, 'run', 'port', 'host', 'origin', 'connections', 'idle'],
  async run({ flags, output, platform }) {
    const options = {
      ...listeningIn(flags, { port: DEFAULT_PORT, connections: '1024' }),
      idleSeconds: within('idle', flags.idle ?? '900', 86400),
    };
    const run = flags.run === undefined ? undefined : await openRun(flags.run);
    const config = await configFrom(flags, run?.config);
    if (descriptorOf(config.env).origin === 'server')
      throw new InputError(`This environment already has a server, at ${config.env.url}. Connect to that one.`);
    const dataset = await datasetFor(config, run?.store);
    const { serveEnvironment } = await import('../serve/server');
    const signal = interruption();
    const report = (fault: string): void => console.error(printable(`Fault: ${fault}`));
    const { url, close } = await serveEnvironment({ config, dataset, platform, signal, report }, options);
    const environment = config.env.name;
    output.print({ event: 'serve', url, environment }, `Serving ${environment} at ${url} until you press Ctrl-C.`);
    if (!signal.aborted) await once(signal, 'abort');
    await close();
  },
};
