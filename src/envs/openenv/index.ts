/** Any OpenEnv server as an environment. */
import { z } from 'zod';
import type { RunConfig } from '../../core/config';
import type { Environment, Split, Task } from '../../core/environment';
import type { JsonObject } from '../../core/json';
import { hostedEnvironment, remembered } from '../outside/hosted';
import type { Server } from '../outside/server';
import { controlsOf } from './actions';
import { catalogueOf, listedTasks, seededTasks } from './tasks';
import { OpenEnvVisit } from './visit';

const schemasShape = z.object({ action: z.record(z.string(), z.json()) });

export function openEnvEnvironment(config: RunConfig, server: Server): Environment {
  const controls = remembered(async () =>
    controlsOf((await server.request('/schema', schemasShape)).action as JsonObject),
  );
  const catalogue = remembered(() => catalogueOf(server));
  // A split is read once, so that it stays the same through a run.
  const known: Partial<Record<Split, Task[]>> = {};
  return hostedEnvironment({
    seats: config.env.sessions,
    greet: controls,
    remedy: 'Check env.url, and that an OpenEnv server runs there. For the page, it must also allow this site (CORS).',
    async tasks(split): Promise<Task[]> {
      const listed = await catalogue();
      known[split] ??= listed ? await listedTasks(server, listed, split) : seededTasks(config, split);
      return structuredClone(known[split]);
    },
    visit: ({ data }) => new OpenEnvVisit(server, config.env, data as JsonObject, controls),
  });
}
