/** An API's declaration as a model reads it: one line, in full, or as a tool's schema. */
import type { ToolSchema } from '../../core/environment';
import type { Api, App, Session } from './api';
import { parametersOf, TYPES } from './parameters';

/** By its name alone, or after its app's, as code or a tool call writes it. */
export function findApi(apps: readonly App[], reference: string): Api | undefined {
  const [name, appName] = reference.split(/\.|__/).reverse();
  const searched = apps.filter((app) => appName === undefined || app.name === appName);
  return searched.flatMap(({ apis }) => apis).find((api) => api.name === name);
}

/** Those that exist in the session's deployment. */
export function apisOf(app: App, { lacks }: Session): Api[] {
  return app.apis.filter(({ name }) => !lacks.includes(name));
}

export function lackingLine({ name, instead }: Api): string {
  return `no API ${name}. Try ${instead}.`;
}

export function shortDocs(api: Api, naming: number): string {
  const names = parametersOf(api, naming).map(({ name }) => name);
  return `${api.name}(${names.length > 0 ? `{ ${names.join(', ')} }` : ''}) ${api.description}`;
}

export function fullDocs(api: Api, naming: number): string {
  const parameters = parametersOf(api, naming).map(
    ({ name, type, optional, about }) => `- ${name} (${TYPES[type].words}${optional ? ', optional' : ''}): ${about}`,
  );
  return [`apis.${api.app}.${shortDocs(api, naming)}`, ...parameters, `Returns ${api.returns ?? 'nothing'}.`].join(
    '\n',
  );
}

export function toolName(app: string, api: string): string {
  return `${app}__${api}`;
}

export function toolSchema(api: Api, naming: number): ToolSchema {
  const parameters = parametersOf(api, naming);
  return {
    name: toolName(api.app, api.name),
    description: api.returns ? `${api.description} Returns ${api.returns}.` : api.description,
    parameters: {
      type: 'object',
      properties: Object.fromEntries(
        parameters.map(({ name, type, about }) => [name, { ...TYPES[type].schema, description: about }]),
      ),
      required: parameters.filter(({ optional }) => !optional).map(({ name }) => name),
    },
  };
}
