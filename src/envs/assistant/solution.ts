/** Reference solutions: read the docs, log in if need be, act, complete. */

import type { Skill } from '../../core/events';
import { isJsonObject } from '../../core/json';
import type { Action } from '../author';
import { shellOf } from './actions';
import { APPS } from './apps';
import { startSession } from './attempt';
import type { Deployment } from './deployment';
import { toolName } from './docs';
import { appsWithLogin } from './login';
import { nameOf } from './parameters';
import { ALL_PAGES, asFunction, type Beliefs, COMPLETE, plannedApis, readDocs, statementsOf } from './program';
import { SCENARIOS, scenarioNamed } from './scenarios';
import type { TaskData } from './tasks';

function loginsFor(program: string): string[] {
  const used = appsWithLogin(APPS).filter((app) => program.includes(`apis.${app}.`));
  return [
    'const passwords = apis.supervisor.show_passwords()',
    ...used.map((app) => `apis.${app}.login({ password: passwords.${app} })`),
  ];
}

function truthAbout(task: TaskData, { rules, lacks }: Deployment): Beliefs {
  return { rules, has: (api) => !lacks.includes(api), nameOf: (api, declared) => nameOf(api, declared, task.naming) };
}

function turnsOf(task: TaskData, deployment: Deployment): string[] {
  const [scenario, { rules }] = [scenarioNamed(task.scenario), deployment];
  const program = statementsOf(scenario, task.values, truthAbout(task, deployment)).join('\n');
  const logins = scenario.loggedOut ? loginsFor(program) : [];
  const helpers = program.includes('allPages(') ? [ALL_PAGES] : [];
  // Outside the core a program relies on what the APIs return, which only the full docs say.
  const reader = SCENARIOS.core.includes(scenario) ? 'show' : 'details';
  return [
    readDocs(plannedApis(scenario, task.values, rules), reader),
    [...logins, ...helpers, program].join('\n'),
    scenario.question ? 'apis.supervisor.complete_task({ answer })' : COMPLETE,
  ];
}

/** A core task as a function. An offered skill is tried first, and rewritten if its parameters' names are not this task's. */
function turnsWithSkills(task: TaskData, deployment: Deployment, offered: readonly Skill[]): string[] {
  const [scenario, [docs]] = [scenarioNamed(task.scenario), turnsOf(task, deployment)];
  const whole = asFunction(scenario, task.values, truthAbout(task, deployment));
  const end = whole.lastIndexOf('\n}\n') + 2;
  const [definition, calls] = [whole.slice(0, end), whole.slice(end + 1)];
  const skill = offered.find(({ name }) => calls.startsWith(`${name}(`));
  if (skill?.code === definition) return [calls, COMPLETE];
  return [...(skill ? [calls] : []), docs, whole, COMPLETE];
}

/** `offered` is given where the episode keeps skills. */
export function solveInCode(task: TaskData, deployment: Deployment, offered?: readonly Skill[]): string[] {
  const skilled = offered && SCENARIOS.core.includes(scenarioNamed(task.scenario));
  return skilled ? turnsWithSkills(task, deployment, offered) : turnsOf(task, deployment);
}

/** The calls that the code makes, one a turn, since some chat templates can write no more. */
export async function solveWithTools(task: TaskData, deployment: Deployment): Promise<Action[]> {
  const calls: Action[] = [];
  const shell = await shellOf(startSession(task, deployment), undefined, (app, api, args) => {
    calls.push({ tool: toolName(app, api), args: isJsonObject(args) ? args : {} });
  });
  try {
    for (const code of turnsOf(task, deployment)) {
      const { error } = await shell.run(code);
      if (error) throw new Error(`The solution of ${task.scenario} fails. ${error}`);
    }
  } finally {
    shell.close();
  }
  return calls;
}
