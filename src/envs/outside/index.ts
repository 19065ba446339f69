/** Environments that live on another server. */
import type { RunConfig } from '../../core/config';
import type { Environment } from '../../core/environment';
import { InputError } from '../../core/errors';
import { type ServerAccess, serversOf } from '../../core/outside';
import { appWorldEnvironment } from '../appworld';
import { openEnvEnvironment } from '../openenv';
import { Server } from './server';

/** The address may have come in a link or in someone else's run, so only a caller with `access` gets to contact it. */
export function outsideEnvironment(config: RunConfig, access?: ServerAccess): Environment {
  const { env, rollout } = config;
  const addresses = serversOf(env);
  if (!access) {
    throw new InputError(
      `This needs the environment at ${env.url}, which is contacted only to train, evaluate, check or play.`,
    );
  }
  const servers = addresses.map((url) => new Server(url, access, rollout.timeoutSeconds));
  return env.name === 'appworld' ? appWorldEnvironment(env, servers) : openEnvEnvironment(config, servers[0]);
}
