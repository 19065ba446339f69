/** Writes a scenario's program as the text of a turn, for an author who may be wrong about the APIs. */
import type { JsonObject } from '../../core/json';
import type { Api } from './api';
import { APPS } from './apps';
import type { Rules } from './deployment';
import { findApi } from './docs';
import type { Code, Scenario, Writer } from './scenario';

export interface Beliefs {
  rules: Rules;
  has(api: string): boolean;
  nameOf(api: Api, declared: string): string;
}

export const COMPLETE = 'apis.supervisor.complete_task()';

/** What `Writer.all` calls. A program that uses it has to start with this. */
export const ALL_PAGES = `function allPages(list) {
  const rows = []
  for (let page = 1, more; (more = list(page)).length > 0; page++) rows.push(...more)
  return rows
}`;

export function apiNamed(name: string): Api {
  const api = findApi(APPS, name);
  if (!api) throw new Error(`No app declares the API ${name}.`);
  return api;
}

function literals<Values extends JsonObject>(values: Values): Code<Values> {
  return Object.fromEntries(
    Object.entries(values).map(([name, value]) => [name, JSON.stringify(value)]),
  ) as Code<Values>;
}

function writerWith(rules: Rules, has: Writer['has'], call: Writer['call']): Writer {
  const all: Writer['all'] = (name, args) => `allPages((page) => ${call(name, { ...args, page: 'page' })})`;
  return { rules: literals(rules), has, call, all };
}

function writerOf({ rules, has, nameOf }: Beliefs): Writer {
  return writerWith(rules, has, (name, args = {}) => {
    const api = apiNamed(name);
    const given = Object.entries(args).map(([declared, code]) => `${nameOf(api, declared)}: ${code}`);
    return `apis.${api.app}.${api.name}(${given.length > 0 ? `{ ${given.join(', ')} }` : ''})`;
  });
}

/** The values of each run of the program. */
function roundsOf({ again }: Scenario, values: JsonObject): Code<JsonObject>[] {
  if (!again) return [literals(values)];
  const { [again.next]: next, ...first } = literals(values);
  return [first, { ...first, [again.first]: next }];
}

export function statementsOf(scenario: Scenario, values: JsonObject, beliefs: Beliefs): string[] {
  return roundsOf(scenario, values).flatMap((round) => scenario.program(round, writerOf(beliefs)));
}

/** The same program as a function of the task's values, and its calls. */
export function asFunction(scenario: Scenario, values: JsonObject, beliefs: Beliefs): string {
  const name = scenario.name.replaceAll('-', '_');
  const rounds = roundsOf(scenario, values);
  const parameters = Object.keys(rounds[0]);
  const body = scenario.program(Object.fromEntries(parameters.map((own) => [own, own])), writerOf(beliefs));
  const calls = rounds.map((round) => `${name}(${Object.values(round).join(', ')})`);
  return [`function ${name}(${parameters.join(', ')}) {`, ...body, '}', ...calls].join('\n');
}

/** The APIs that the program would call if no deployment lacked any: those whose docs are worth reading first. */
export function plannedApis(scenario: Scenario, values: JsonObject, rules: Rules): string[] {
  const planned = new Set<string>();
  const note = (name: string): string => {
    planned.add(name);
    return '';
  };
  scenario.program(
    literals(values),
    writerWith(rules, () => true, note),
  );
  return [...planned];
}

export function readDocs(apis: readonly string[], reader: 'show' | 'details' = 'show'): string {
  return `apis.api_docs.${reader}({ api: "${apis.join(', ')}" })`;
}
