/** Reference solutions: read the docs, log in if need be, act, complete. */
import type { Message, ToolCall } from '../../core/environment';
import { isJsonObject } from '../../core/json';
import { shellOf } from './actions';
import { APPS } from './apps';
import { startSession } from './attempt';
import type { Deployment } from './deployment';
import { toolName } from './docs';
import { appsWithLogin } from './login';
import { nameOf } from './parameters';
import { ALL_PAGES, COMPLETE, plannedApis, readDocs, statementsOf } from './program';
import { SCENARIOS, scenarioNamed } from './scenarios';
import type { TaskData } from './tasks';

function loginsFor(program: string): string[] {
  const used = appsWithLogin(APPS).filter((app) => program.includes(`apis.${app}.`));
  return [
    'const passwords = apis.supervisor.show_passwords()',
    ...used.map((app) => `apis.${app}.login({ password: passwords.${app} })`),
  ];
}

function turnsOf(task: TaskData, { rules, lacks }: Deployment): string[] {
  const scenario = scenarioNamed(task.scenario);
  const program = statementsOf(scenario, task.values, {
    rules,
    has: (api) => !lacks.includes(api),
    nameOf: (api, declared) => nameOf(api, declared, task.naming),
  }).join('\n');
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

export function solveInCode(task: TaskData, deployment: Deployment): Message[] {
  return turnsOf(task, deployment).map((content) => ({ role: 'assistant', content }));
}

/** The calls that the code makes, one a turn, since some chat templates can write no more. */
export async function solveWithTools(task: TaskData, deployment: Deployment): Promise<Message[]> {
  const calls: ToolCall[] = [];
  const shell = await shellOf(startSession(task, deployment), (app, api, args) => {
    calls.push({ name: toolName(app, api), arguments: isJsonObject(args) ? args : {} });
  });
  try {
    for (const code of turnsOf(task, deployment)) {
      const { error } = await shell.run(code);
      if (error) throw new Error(`The solution of ${task.scenario} fails. ${error}`);
    }
  } finally {
    shell.close();
  }
  return calls.map((call) => ({ role: 'assistant', content: '', toolCalls: [call] }));
}
