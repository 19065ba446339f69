/** Fresh training tasks from an environment's generator, each checked before it is used. */
import { type Environment, type Message, SPLITS, type Task } from '../core/environment';
import { InputError } from '../core/errors';
import { derive } from '../core/seed';
import { openingOf, succeeds } from './dry-run';

/** Draws for each task asked for, after which the generator counts as exhausted. */
const PATIENCE = 10;

async function wordingOf(environment: Environment, task: Task): Promise<string> {
  const { messages } = await openingOf(environment, task);
  return messages.map(({ content }) => content.toLowerCase().replace(/\s+/g, ' ').trim()).join('\n');
}

/** Kept are those that doing nothing fails, whose wording no other task has, and that the solution passes if there is one. */
export async function syntheticTasks(environment: Environment, count: number, key: number): Promise<Task[]> {
  if (!environment.generate) {
    throw new InputError(
      'This environment cannot make tasks. Set syntheticTasks=0; for questions from your passages, see `rehearse generate`.',
    );
  }
  const taken = new Set<string>();
  const solve = async (task: Task): Promise<Message[]> => (await environment.solve?.(task)) ?? [];
  let hasSolutions = false;
  for (const split of SPLITS) {
    for (const task of await environment.tasks(split)) {
      taken.add(await wordingOf(environment, task));
      hasSolutions ||= (await solve(task)).length > 0;
    }
  }
  const tasks: Task[] = [];
  for (let draw = 0; tasks.length < count && draw < PATIENCE * count; draw++) {
    const task = await environment.generate(derive(key, draw));
    const wording = await wordingOf(environment, task);
    if (taken.has(wording) || (await succeeds(environment, task, []))) continue;
    if (hasSolutions && !(await succeeds(environment, task, await solve(task)))) continue;
    taken.add(wording);
    tasks.push(task);
  }
  return tasks;
}

/** Makes one of those tasks again. A branch may have inherited it from another seed, so the key in its id is tried too. */
export async function findSynthetic(
  environment: Environment,
  id: string,
  count: number,
  key: number,
): Promise<Task | undefined> {
  const draws = Array.from({ length: PATIENCE * count }, (_, draw) => derive(key, draw));
  for (const candidate of [...draws, ...(id.match(/\d+$/) ?? []).map(Number)]) {
    const task = await environment.generate?.(candidate);
    if (task?.id === id) return task;
  }
  return undefined;
}
