/** Puts the world, a deployment and a way of acting together. */
import type { Environment } from '../../core/environment';
import type { Shell } from '../../sandbox';
import { defineEnvironment, done, type Named, named, type Reply, reply } from '../author';
import { fromDefinition } from '../from-definition';
import { briefingOn, libraryFor, offeredBy, runTurn, type SkillLibrary, withSkills } from '../skills';
import { shellOf, toolsOf } from './actions';
import type { Session } from './api';
import { APPS } from './apps';
import { gradeSession, startSession } from './attempt';
import { BRIEFINGS } from './briefing';
import { type Deployment, drawDeployment } from './deployment';
import { Dice } from './dice';
import type { Scenario } from './scenario';
import { solveInCode, solveWithTools } from './solution';
import { type AssistantTask, freshTask, splitTasks, type TaskData } from './tasks';

export interface Setting {
  deployment: Deployment;
  scenarios: readonly Scenario[];
  actions: 'code' | 'tools';
  briefing: boolean;
  collateral?: boolean;
  naming?: 'varied' | 'fixed';
}

interface State {
  session: Session;
  /** Only where the episode was given a library, even an empty one. */
  library?: SkillLibrary;
  /** Opened at the first turn of code. */
  shell?: Shell;
}

function environmentIn({ deployment, scenarios, actions, briefing, collateral, naming }: Setting): Environment {
  const offer = (task: AssistantTask): Named<TaskData> =>
    named(naming === 'fixed' ? { ...task, data: { ...task.data, naming: 0 } } : task);
  const shared = defineEnvironment<TaskData, State>({
    tasks: (split) => splitTasks(scenarios, split).map(offer),
    challenge: () => splitTasks(scenarios, 'challenge').map(offer),
    generate: (key) => offer(freshTask(scenarios, key)),
    state: (task) => ({ session: startSession(task, deployment) }),
    setup({ task, state, carry }): void {
      state.library = libraryFor(carry, task.instruction, task.seed);
    },
    teardown: ({ state }) => state.shell?.close(),
    system: ({ state }) => briefingOn(state.library, briefing ? BRIEFINGS[actions] : undefined),
    prompt: ({ task }) => task.instruction,
    progress: ({ task, state }) => gradeSession(task, state.session, deployment, collateral).progress as number,
    grade: ({ task, state }) =>
      withSkills(gradeSession(task, state.session, deployment, collateral), state.library, task.instruction),
  });
  if (actions === 'code') {
    return fromDefinition<TaskData, State>({
      ...shared,
      async onText(code, { state }): Promise<Reply> {
        const { session, library } = state;
        state.shell ??= await shellOf(session, library);
        return reply({ ...(await runTurn(code, state.shell, library)), done: session.completed !== undefined });
      },
      solve: (task, { carry }) => solveInCode(task, deployment, offeredBy(carry, task.instruction)),
    });
  }
  return fromDefinition<TaskData, State>({
    ...shared,
    tools: ({ state }) => toolsOf(state.session),
    // A model that is trained on tools ends with a turn of text.
    onText(answer, { state }): Reply {
      state.session.completed = { answer };
      return done();
    },
    solve: (task) => solveWithTools(task, deployment),
  });
}

export function environmentOf(setting: Setting): Environment {
  return {
    ...environmentIn(setting),
    inRandomDeployment: (key) => environmentIn({ ...setting, deployment: drawDeployment(new Dice(key), APPS) }),
  };
}
