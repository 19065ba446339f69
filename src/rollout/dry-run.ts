/** Episodes without a model: turns that a person typed, and the check that an environment is sound. */
import type { ChatFormat } from '../core/chat';
import type { RunConfig } from '../core/config';
import {
  type Environment,
  type Message,
  type Note,
  type Opening,
  type Outcome,
  SPLITS,
  type Task,
} from '../core/environment';

export interface CheckResult {
  tasks: number;
  /** Tasks that the reference solution passes. All should be. */
  solved: number;
  /** Tasks that doing nothing passes. None should be. */
  idleSolved: number;
}

export async function openingOf(environment: Environment, task: Task): Promise<Opening> {
  const episode = await environment.open(task);
  return episode.start().finally(() => episode.finish());
}

/** Refuses an opening that leaves no room for two turns and the reply between them. */
export async function checkRoom(
  environment: Environment,
  chat: ChatFormat,
  limits: RunConfig['rollout'],
): Promise<void> {
  const room = limits.maxTokens - 2 * limits.maxTurnTokens - limits.maxReplyTokens;
  await environment.checkRoom?.(({ messages, tools }) => chat.begin(messages, tools).length, room);
}

/** What a run does first with the user's data: it refuses what does not fit, and says what it leaves out. */
export async function reviewData(
  environment: Environment,
  chat: ChatFormat,
  limits: RunConfig['rollout'],
): Promise<Note[]> {
  await checkRoom(environment, chat, limits);
  return (await environment.notes?.()) ?? [];
}

/** With at most `most` of its details. */
export function noteText({ text, details }: Note, most = Infinity): string {
  const rest = details.length > most ? [`… and ${details.length - most} more, which the check lists`] : [];
  return [text, ...details.slice(0, most), ...rest].join('\n  ');
}

export async function succeeds(environment: Environment, task: Task, actions: readonly Message[]): Promise<boolean> {
  const episode = await environment.open(task);
  await episode.start();
  for (const action of actions) if ((await episode.step(action)).done) break;
  return (await episode.finish()).success;
}

export async function checkEnvironment(environment: Environment): Promise<CheckResult> {
  const result = { tasks: 0, solved: 0, idleSolved: 0 };
  for (const split of SPLITS) {
    for (const task of await environment.tasks(split)) {
      result.tasks++;
      if (environment.solve && (await succeeds(environment, task, await environment.solve(task)))) result.solved++;
      if (await succeeds(environment, task, [])) result.idleSolved++;
    }
  }
  return result;
}

export interface Listener {
  opening(messages: readonly Message[]): void;
  reply(messages: readonly Message[]): void;
}

/** Each of `turns` is a whole turn, written as the model would write it. */
export async function playTurns(
  environment: Environment,
  chat: ChatFormat,
  task: Task,
  turns: AsyncIterable<string>,
  listener: Listener,
): Promise<Outcome> {
  const episode = await environment.open(task);
  const { messages, tools } = await episode.start();
  listener.opening(messages);
  try {
    for await (const text of turns) {
      const { reply, done } = await episode.step(chat.parseText(text, tools));
      listener.reply(reply);
      if (done) break;
    }
  } catch (error) {
    await episode.finish().catch(() => {}); // so that it lets go of what it holds
    throw error;
  }
  return episode.finish();
}
