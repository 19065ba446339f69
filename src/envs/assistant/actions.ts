/** The two ways to act in a session: code in a shell, and native tool calls. */
import type { Json } from '../../core/json';
import { derive } from '../../core/seed';
import { ApiError, type Shell } from '../../sandbox';
import { type Reply, reply, type Toolbox } from '../author';
import { NO_OUTPUT, openShellWith, type SkillLibrary } from '../skills';
import { argumentsOf, shortError } from '../tools';
import type { Session } from './api';
import { APPS } from './apps';
import { NOW } from './calendar';
import { callApi } from './dispatch';
import { apisOf, toolSchema } from './docs';

/** `onCall` hears of each call before it is made. */
export function shellOf(
  session: Session,
  library?: SkillLibrary,
  onCall?: (app: string, api: string, args: unknown) => void,
): Promise<Shell> {
  return openShellWith(
    {
      apis: Object.fromEntries(APPS.map((app) => [app.name, apisOf(app, session).map(({ name }) => name)])),
      call(app, api, args): Json | undefined {
        onCall?.(app, api, args);
        return callApi(session, app, api, args);
      },
      now: NOW,
      seed: derive(session.world.seed, 'shell'),
    },
    library,
  );
}

function printed(result: Json | undefined): string {
  if (result === undefined) return NO_OUTPUT;
  return typeof result === 'string' ? result : JSON.stringify(result);
}

export function toolsOf(session: Session): Toolbox<unknown, unknown> {
  return {
    schemas: APPS.flatMap((app) => apisOf(app, session).map((api) => toolSchema(api, session.naming))),
    call(call): Reply {
      const [, app, api] = /^(\w+?)__(\w+)$/.exec(call.name) ?? [];
      if (!app) return reply(shortError('unknown tool. A name has the form app__api.'));
      const args = argumentsOf(call);
      if (args === undefined) return reply(shortError(`the arguments of ${call.name} must be a JSON object.`));
      try {
        return reply({ content: printed(callApi(session, app, api, args)), done: session.completed !== undefined });
      } catch (error) {
        if (error instanceof ApiError) return reply(shortError(error.message));
        throw error;
      }
    },
  };
}
