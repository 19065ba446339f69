/** Any OpenEnv server as an environment. */
import { z } from 'zod';
import type { Split, Task } from '../../core/environment';
import { InputError } from '../../core/errors';
import type { JsonObject } from '../../core/json';
import type { Builder } from '../descriptor';
import { addressesIn } from '../outside/addresses';
import { hostedEnvironment, remembered } from '../outside/hosted';
import { serversAt } from '../outside/server';
import { controlsOf } from './actions';
import type { openenv } from './descriptor';
import { catalogueOf, listedTasks, seededTasks } from './tasks';
import { OpenEnvVisit } from './visit';

const schemasShape = z.object({ action: z.record(z.string(), z.json()) });

export const build: Builder<typeof openenv> = (env, inputs) => {
  const addresses = addressesIn(env);
  if (addresses.length > 1)
    throw new InputError('An OpenEnv server holds several episodes itself. Give one address, and set env.sessions.');
  const [server] = serversAt(addresses, inputs);
  const controls = remembered(async () =>
    controlsOf((await server.request('/schema', schemasShape)).action as JsonObject),
  );
  const catalogue = remembered(() => catalogueOf(server));
  // A split is read once, so that it stays the same through a run.
  const known: Partial<Record<Split, Task[]>> = {};
  return hostedEnvironment({
    seats: env.sessions,
    greet: controls,
    remedy: 'Check env.url, and that an OpenEnv server runs there. For the page, it must also allow this site (CORS).',
    async tasks(split): Promise<Task[]> {
      const listed = await catalogue();
      known[split] ??= listed ? await listedTasks(server, listed, split) : seededTasks(inputs.config, split);
      return structuredClone(known[split]);
    },
    visit: ({ data }) => new OpenEnvVisit(server, env, data as JsonObject, controls),
  });
};
