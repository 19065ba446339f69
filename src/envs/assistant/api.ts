/** How an app and its APIs are declared. Docs, validation and tool schemas all derive from the declaration. */
import type { Json } from '../../core/json';
import type { World } from './world';

export interface ParameterTypes {
  string: string;
  number: number;
  integer: number;
  boolean: boolean;
  date: string;
  strings: string[];
  scalar: string | number | boolean;
}

export interface Parameter {
  type: keyof ParameterTypes;
  about: string;
  optional?: true;
  /** Each task calls the parameter by one of these. A handler always gets it under its declared name. */
  synonyms?: readonly string[];
}

type Parameters = Record<string, Parameter>;

type Arguments<P extends Parameters> = {
  [Name in keyof P]: ParameterTypes[P[Name]['type']] | (P[Name] extends { optional: true } ? undefined : never);
};

/** What an episode's calls read and change, as plain data. Only `world` is checked for damage. */
export interface Session {
  world: World;
  /** Names of the APIs that the deployment lacks. */
  lacks: readonly string[];
  /** The seed that picks each parameter's synonym. */
  naming: number;
  /** Names of the apps that ask for a login first. */
  loggedOut: string[];
  /** The app of the episode's first call. */
  firstApp?: string;
  completed?: { answer?: ParameterTypes['scalar'] };
}

export interface Declaration<P extends Parameters = Parameters> {
  /** One short sentence. The bundled model reads it, so that of a core API stays as it is. */
  description: string;
  parameters: P;
  /** What it returns, for `api_docs.details`. Left out if nothing. */
  returns?: string;
  /** Set on an API that a deployment may lack: the API to use there. */
  instead?: string;
  /** Gets only arguments that fit. It throws `ApiError` for a mistake of the model's, before it changes anything. */
  run(args: Arguments<P>, session: Session, apps: readonly App[]): Json | undefined;
}

export interface Api extends Declaration {
  app: string;
  /** Unique among all apps, but for `login`. */
  name: string;
}

export interface App {
  name: string;
  description: string;
  apis: readonly Api[];
}

/** Gives `run` the types of its arguments. */
export function api<const P extends Parameters>(declaration: Declaration<P>): Declaration {
  return declaration as Declaration;
}

export function defineApp(name: string, description: string, declarations: Record<string, Declaration>): App {
  const apis = Object.entries(declarations).map(([api, declaration]) => ({ ...declaration, app: name, name: api }));
  return { name, description, apis };
}
