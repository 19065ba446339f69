/** What the assistant's tests share. */
import { type Environment, type Message, SPLITS, type Task } from '../../../../src/core/environment';
import { type AssistantOptions, assistantEnvironment } from '../../../../src/envs/assistant';
import { nameOf } from '../../../../src/envs/assistant/parameters';
import { apiNamed } from '../../../../src/envs/assistant/program';
import type { TaskData } from '../../../../src/envs/assistant/tasks';

export const world = (options: Partial<AssistantOptions> = {}) =>
  assistantEnvironment({ deployment: 'home', scenarios: 'all', actions: 'code', briefing: false, ...options });

export const TASKS = (await Promise.all(SPLITS.map((split) => world().tasks(split)))).flat();

export const dataOf = (task: Task) => task.data as TaskData;
export const tasksOf = (scenario: string) => TASKS.filter((task) => dataOf(task).scenario === scenario);
export const taskOf = (scenario: string) => tasksOf(scenario)[0];

/** What the task calls a parameter. */
export const named = (task: Task, api: string, declared: string) =>
  nameOf(apiNamed(api), declared, dataOf(task).naming);

export const turnOf = (turn: string | Message): Message =>
  typeof turn === 'string' ? { role: 'assistant', content: turn } : turn;

export const solutionOf = async (environment: Environment, task: Task) => (await environment.solve?.(task)) ?? [];

export async function begin(environment: Environment, task: Task) {
  const episode = await environment.open(task);
  const opening = await episode.start();
  const say = async (turn: string | Message) => (await episode.step(turnOf(turn))).reply[0];
  return { opening, say, finish: () => episode.finish() };
}

export async function play(environment: Environment, task: Task, turns: (string | Message)[]) {
  const { say, finish } = await begin(environment, task);
  const replies = [];
  for (const turn of turns) replies.push(await say(turn));
  return { replies, ...(await finish()) };
}

/** Plays the reference solution in code, with its program rewritten. */
export async function playEdited(environment: Environment, task: Task, edit: (program: string) => string) {
  const [docs, program, end] = await solutionOf(environment, task);
  return play(environment, task, [docs, edit(program.content), end]);
}
