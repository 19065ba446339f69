/** An app that declares this API as `login` asks for it first, in the scenarios that start logged out. */
import { derive } from '../../core/seed';
import { ApiError } from '../../sandbox';
import { type App, api, type Declaration } from './api';
import type { World } from './world';

export function passwordOf(world: World, app: string): string {
  return derive(world.seed, 'password', app).toString(36);
}

export function appsWithLogin(apps: readonly App[]): string[] {
  return apps.filter(({ apis }) => apis.some(({ name }) => name === 'login')).map(({ name }) => name);
}

export function loginTo(app: string): Declaration {
  return api({
    description: 'Log in.',
    parameters: { password: { type: 'string', about: 'From supervisor.show_passwords.' } },
    run({ password }, session): undefined {
      if (password !== passwordOf(session.world, app))
        throw new ApiError('wrong password. See supervisor.show_passwords.');
      session.loggedOut = session.loggedOut.filter((other) => other !== app);
    },
  });
}
