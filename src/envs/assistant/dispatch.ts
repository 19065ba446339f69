/** The one way into the world, for code and for tool calls alike. */
import type { Json } from '../../core/json';
import { ApiError } from '../../sandbox';
import type { Api, Session } from './api';
import { APPS } from './apps';
import { lackingLine } from './docs';
import { brief, readArguments } from './parameters';

function reach(session: Session, appName: string, name: string): Api {
  const app = APPS.find((other) => other.name === appName);
  if (!app) throw new ApiError(`no app ${brief(appName)}. See api_docs.`);
  const api = app.apis.find((other) => other.name === name);
  if (!api) throw new ApiError(`no API ${brief(name)} in ${appName}. See api_docs.`);
  if (session.lacks.includes(name)) throw new ApiError(lackingLine(api));
  if (name !== 'login' && session.loggedOut.includes(appName)) {
    throw new ApiError(`not logged in. Call ${appName}.login with the password from supervisor.show_passwords.`);
  }
  return api;
}

/** Throws `ApiError` for a mistake of the model's. */
export function callApi(session: Session, app: string, name: string, args: unknown): Json | undefined {
  if (session.completed) throw new ApiError('the task is already complete.');
  session.firstApp ??= app;
  const api = reach(session, app, name);
  const read = readArguments(api, args, session.naming);
  return api.run(read as Parameters<Api['run']>[0], session, APPS);
}
