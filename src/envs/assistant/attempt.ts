/** A task's data becomes a session to act in, and the session becomes an outcome. */
import type { Outcome } from '../../core/environment';
import { derive } from '../../core/seed';
import type { Session } from './api';
import { APPS } from './apps';
import type { Deployment } from './deployment';
import { Dice } from './dice';
import { appsWithLogin } from './login';
import { Review } from './review';
import { scenarioNamed } from './scenarios';
import type { TaskData } from './tasks';
import { emptyWorld, settle } from './world';

export function startSession(task: TaskData, { lacks }: Deployment): Session {
  const scenario = scenarioNamed(task.scenario);
  const world = emptyWorld(task.seed);
  scenario.arrange?.(world, task.values, new Dice(derive(task.seed, 'arrange')));
  settle(world);
  return { world, lacks, naming: task.naming, loggedOut: scenario.loggedOut ? appsWithLogin(APPS) : [] };
}

export function gradeSession(task: TaskData, session: Session, { rules }: Deployment, collateral = true): Outcome {
  const review = new Review(session);
  scenarioNamed(task.scenario).goals(review, task.values, rules);
  return review.outcome(collateral);
}
