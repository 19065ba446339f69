/** Puts the world, a deployment and a way of acting together. */
import type { Environment, Outcome } from '../../core/environment';
import type { Skill } from '../../core/events';
import type { Json } from '../../core/json';
import type { Shell } from '../../sandbox';
import { defineEnvironment, done, type Named, named, type Reply } from '../author';
import { fromDefinition } from '../from-definition';
import { runCode, shellOf, shellWithSkills, toolsOf } from './actions';
import type { Session } from './api';
import { gradeSession, startSession } from './attempt';
import { BRIEFINGS, SKILLS_BRIEFING } from './briefing';
import type { Deployment } from './deployment';
import type { Scenario } from './scenario';
import type { SkillCarry } from './skills';
import { closeSkillLibrary, offeredBy, openSkillLibrary, type SkillLibrary, watched } from './skills';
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

function offeredTo({ instruction }: TaskData, carry?: Json): Skill[] | undefined {
  return carry === undefined ? undefined : offeredBy(carry as SkillCarry, instruction);
}

function systemMessage(briefing: string | undefined, library?: SkillLibrary): string {
  const skills = library?.versions.map(({ code }) => code) ?? [];
  return [briefing, briefing && library && SKILLS_BRIEFING, ...skills].filter(Boolean).join('\n');
}

export function environmentOf({ deployment, scenarios, actions, briefing, collateral, naming }: Setting): Environment {
  const offer = (task: AssistantTask): Named<TaskData> =>
    named(naming === 'fixed' ? { ...task, data: { ...task.data, naming: 0 } } : task);
  const shared = defineEnvironment<TaskData, State>({
    tasks: (split) => splitTasks(scenarios, split).map(offer),
    challenge: () => splitTasks(scenarios, 'challenge').map(offer),
    generate: (key) => offer(freshTask(scenarios, key)),
    state: (task) => ({ session: startSession(task, deployment) }),
    setup({ task, state, carry }): void {
      const offered = offeredTo(task, carry);
      state.library = offered && openSkillLibrary(offered, task.seed);
    },
    teardown: ({ state }) => state.shell?.close(),
    system: ({ state }) => systemMessage(briefing ? BRIEFINGS[actions] : undefined, state.library),
    prompt: ({ task }) => task.instruction,
    progress: ({ task, state }) => gradeSession(task, state.session, deployment, collateral).progress as number,
    grade({ task, state }): Outcome {
      const outcome = gradeSession(task, state.session, deployment, collateral);
      if (!state.library) return outcome;
      const { carry, metrics } = closeSkillLibrary(state.library, task.instruction);
      return { ...outcome, carry, metrics: { ...outcome.metrics, ...metrics } };
    },
  });
  if (actions === 'code') {
    return fromDefinition<TaskData, State>({
      ...shared,
      async onText(code, { state }): Promise<Reply> {
        const { session, library } = state;
        state.shell ??= await (library ? shellWithSkills(session, library) : shellOf(session));
        return runCode(library ? watched(code, library) : code, session, state.shell);
      },
      solve: (task, { carry }) => solveInCode(task, deployment, offeredTo(task, carry)),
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
