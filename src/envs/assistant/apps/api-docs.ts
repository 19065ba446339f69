/** The docs, as the task names the parameters and as the deployment has the APIs. */
import { ApiError } from '../../../sandbox';
import { type Api, type App, api, defineApp, type Session } from '../api';
import { apisOf, findApi, fullDocs, lackingLine, shortDocs } from '../docs';
import { brief } from '../parameters';

const NAMES = 'The name of an API, or several with commas between.';

function lookUp(names: string, session: Session, apps: readonly App[], write: typeof shortDocs): string[] {
  const find = (name: string): Api => {
    const found = findApi(apps, name);
    if (!found) throw new ApiError(`no API ${brief(name)}. Try show({ app }).`);
    return found;
  };
  return names.split(',').flatMap((name) => {
    const asked = find(name.trim());
    if (!asked.instead || !session.lacks.includes(asked.name)) return [write(asked, session.naming)];
    return [lackingLine(asked), write(find(asked.instead), session.naming)];
  });
}

function listApp(name: string, session: Session, apps: readonly App[]): string[] {
  const app = apps.find((other) => other.name === name);
  if (!app) throw new ApiError(`no app ${brief(name)}. Try show().`);
  return apisOf(app, session).map((own) => shortDocs(own, session.naming));
}

function onceEach(entries: readonly string[]): string {
  return [...new Set(entries)].join('\n');
}

export const apiDocs = defineApp('api_docs', 'The docs of every API.', {
  show: api({
    description: 'Show APIs in short, or with no arguments the apps.',
    parameters: {
      api: { type: 'string', about: NAMES, optional: true },
      app: { type: 'string', about: 'An app, to show all its APIs.', optional: true },
    },
    returns: 'text, with a line for each',
    run({ api, app }, session, apps): string {
      if (api !== undefined) return onceEach(lookUp(api, session, apps, shortDocs));
      if (app !== undefined) return listApp(app, session, apps).join('\n');
      return apps.map(({ name, description }) => `${name}: ${description}`).join('\n');
    },
  }),
  details: api({
    description: 'Show the types and results of APIs.',
    parameters: { api: { type: 'string', about: NAMES } },
    returns: 'text',
    run: ({ api }, session, apps) => onceEach(lookUp(api, session, apps, fullDocs)),
  }),
});
