/** The two ways to act in a session: code in a shell, and native tool calls. */
import type { Json } from '../../core/json';
import { derive } from '../../core/seed';
import { ApiError, openShell, type Shell } from '../../sandbox';
import { type Reply, reply, type Toolbox } from '../author';
import { argumentsOf, shortError } from '../tools';
import type { Session } from './api';
import { APPS } from './apps';
import { NOW } from './calendar';
import { callApi } from './dispatch';
import { apisOf, toolSchema } from './docs';
import { prelude, type SkillLibrary } from './skills';

const NO_OUTPUT = 'ok';

/** `onCall` hears of each call before it is made. If it returns true, the call was meant for it alone. */
export function shellOf(
  session: Session,
  onCall?: (app: string, api: string, args: unknown) => boolean,
): Promise<Shell> {
  return openShell({
    apis: Object.fromEntries(APPS.map((app) => [app.name, apisOf(app, session).map(({ name }) => name)])),
    call(app, api, args): Json | undefined {
      return onCall?.(app, api, args) ? undefined : callApi(session, app, api, args);
    },
    now: NOW,
    seed: derive(session.world.seed, 'shell'),
  });
}

/** With the library's skills defined, and their calls heard. */
export async function shellWithSkills(session: Session, library: SkillLibrary): Promise<Shell> {
  const shell = await shellOf(session, (app, _api, args) => {
    if (app === library.channel) library.ran.push((args as { place: number }).place);
    return app === library.channel;
  });
  if (library.given > 0) await shell.run(prelude(library));
  return shell;
}

export async function runCode(code: string, session: Session, shell: Shell): Promise<Reply> {
  const { output, error } = await shell.run(code);
  return reply({
    content: [output.trimEnd(), error].filter(Boolean).join('\n') || NO_OUTPUT,
    isError: error !== undefined,
    done: session.completed !== undefined,
  });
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
