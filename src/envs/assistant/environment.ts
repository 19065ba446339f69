/** Puts the world, a deployment and a way of acting together. */
import type { Environment, Message, Outcome } from '../../core/environment';
import type { Json } from '../../core/json';
import type { Skill, SkillCarry } from '../../core/skills';
import type { Shell } from '../../sandbox';
import { type Definition, defineEnvironment, type Reply } from '../from-definition';
import { runCode, shellOf, shellWithSkills, toolsOf } from './actions';
import type { Session } from './api';
import { gradeSession, startSession } from './attempt';
import { BRIEFINGS, SKILLS_BRIEFING } from './briefing';
import type { Deployment } from './deployment';
import type { Scenario } from './scenario';
import { closeShelf, offeredBy, openShelf, type Shelf, watched } from './skills';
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
  task: TaskData;
  session: Session;
  /** Only where the episode was given a library, even an empty one. */
  shelf?: Shelf;
}

function offeredTo({ instruction }: TaskData, carry?: Json): Skill[] | undefined {
  return carry === undefined ? undefined : offeredBy(carry as SkillCarry, instruction);
}

function systemMessages(briefing: string | undefined, shelf?: Shelf): Message[] {
  const skills = shelf?.versions.map(({ code }) => code) ?? [];
  const content = [briefing, briefing && shelf && SKILLS_BRIEFING, ...skills].filter(Boolean).join('\n');
  return content ? [{ role: 'system', content }] : [];
}

export function environmentOf({ deployment, scenarios, actions, briefing, collateral, naming }: Setting): Environment {
  const named = (task: AssistantTask): AssistantTask =>
    naming === 'fixed' ? { ...task, data: { ...task.data, naming: 0 } } : task;
  const outcomeOf = ({ task, session }: State): Outcome => gradeSession(task, session, deployment, collateral);
  const shared: Omit<Definition<TaskData, State>, 'connect' | 'onText'> = {
    tasks: (split) => splitTasks(scenarios, split).map(named),
    generate: (key) => named(freshTask(scenarios, key)),
    setup(task, carry): State {
      const offered = offeredTo(task, carry);
      return { task, session: startSession(task, deployment), shelf: offered && openShelf(offered, task.seed) };
    },
    opening: ({ task, shelf }) => [
      ...systemMessages(briefing ? BRIEFINGS[actions] : undefined, shelf),
      { role: 'user', content: task.instruction },
    ],
    progress: (state) => outcomeOf(state).progress as number,
    grade(state): Outcome {
      const outcome = outcomeOf(state);
      if (!state.shelf) return outcome;
      const { carry, metrics } = closeShelf(state.shelf, state.task.instruction);
      return { ...outcome, carry, metrics: { ...outcome.metrics, ...metrics } };
    },
  };
  if (actions === 'code') {
    return defineEnvironment<TaskData, State, Shell>({
      ...shared,
      connect: ({ session, shelf }) => (shelf ? shellWithSkills(session, shelf) : shellOf(session)),
      onText: (code, { session, shelf }, shell) => runCode(shelf ? watched(code, shelf) : code, session, shell),
      solve: (task, carry) => solveInCode(task, deployment, offeredTo(task, carry)),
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
