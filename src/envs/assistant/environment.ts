/** Puts the world, a deployment and a way of acting together. */
import type { Environment, Message } from '../../core/environment';
import type { Shell } from '../../sandbox';
import { type Definition, defineEnvironment, type Reply } from '../define';
import { runCode, shellOf, toolsOf } from './actions';
import type { Session } from './api';
import { gradeSession, startSession } from './attempt';
import { BRIEFINGS } from './briefing';
import type { Deployment } from './deployment';
import type { Scenario } from './scenario';
import { solveInCode, solveWithTools } from './solution';
import { splitTasks, type TaskData } from './tasks';

export interface Setting {
  deployment: Deployment;
  scenarios: readonly Scenario[];
  actions: 'code' | 'tools';
  briefing: boolean;
  collateral?: boolean;
}

interface State {
  task: TaskData;
  session: Session;
}

export function environmentOf({ deployment, scenarios, actions, briefing, collateral }: Setting): Environment {
  const system: Message[] = briefing ? [{ role: 'system', content: BRIEFINGS[actions] }] : [];
  const shared: Pick<Definition<TaskData, State>, 'tasks' | 'setup' | 'opening' | 'grade'> = {
    tasks: (split) => splitTasks(scenarios, split),
    setup: (task) => ({ task, session: startSession(task, deployment) }),
    opening: ({ task }) => [...system, { role: 'user', content: task.instruction }],
    grade: ({ task, session }) => gradeSession(task, session, deployment, collateral),
  };
  if (actions === 'code') {
    return defineEnvironment<TaskData, State, Shell>({
      ...shared,
      connect: ({ session }) => shellOf(session),
      onText: (code, { session }, shell) => runCode(code, session, shell),
      solve: (task) => solveInCode(task, deployment),
    });
  }
  return defineEnvironment<TaskData, State>({
    ...shared,
    tools: ({ session }) => toolsOf(session),
    // A model that is trained on tools ends with a turn of text.
    onText(answer, { session }): Reply {
      session.completed = { answer };
      return { done: true };
    },
    solve: (task) => solveWithTools(task, deployment),
  });
}
