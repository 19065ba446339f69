/**
 * `rehearse/env`: what the author of an environment imports. See docs/environments.md.
 *
 * Her file runs in QuickJS, where `own/harness.ts` stands in for this module. This one serves her editor and her own tests.
 */

type Awaitable<T> = T | Promise<T>;
type Schema = Record<string, unknown>;
type TypeName = 'string' | 'number' | 'integer' | 'boolean' | 'array' | 'object';

/** One episode, as her functions see it. */
export interface Context<Task, State> {
  task: Task;
  state: State;
  /** The model's last turn without a tool call. Empty until there is one. */
  answer: string;
}

/** Made by `done` or `mistake`. */
export interface Reply {
  $reply: { content?: unknown; done?: boolean; isError?: boolean };
}

export interface Tool<Task, State> {
  description: string;
  /** A JSON Schema of type `object`; or required arguments by name, each with a type, a list of choices or a schema. */
  parameters?: Record<string, TypeName | readonly string[] | Schema> | ({ type: 'object' } & Schema);
  /** Gets only arguments that fit. The model reads a string as it is, and any other value as JSON. */
  // biome-ignore lint/suspicious/noExplicitAny: their types are in `parameters`, and are checked when the tool is called
  run(args: any, context: Context<Task, State>): unknown;
}

/** A turn of a solution: a tool call, or text. */
export type Action = string | { tool: string; args?: Record<string, unknown> };

export interface EnvironmentDefinition<Task, State> {
  /** Plain data. One list is dealt out to `train`, `dev` and `test`; a function gives each split's own. */
  tasks: readonly Task[] | ((split: 'train' | 'dev' | 'test') => Awaitable<readonly Task[]>);
  /** What an episode starts with, and its tools may change. Left out, it is `{}`. */
  state?(task: Task): Awaitable<State>;
  system?: string;
  /** The user's message. The model sees nothing else of the task. */
  prompt(context: Context<Task, State>): Awaitable<string>;
  tools?: Record<string, Tool<Task, State>>;
  /** Replies to a turn without a tool call, as a tool would. Left out, such a turn ends the episode. */
  onText?(text: string, context: Context<Task, State>): unknown;
  /** The reward is their mean, unless `reward.parts` weighs them by name. */
  rewards: Record<string, (context: Context<Task, State>) => Awaitable<number | boolean>>;
  /** Left out, an episode succeeds when every reward is at least 1. */
  success?(context: Context<Task, State>): Awaitable<boolean>;
  solve?(task: Task): Awaitable<readonly Action[]>;
}

export interface Shell {
  /** `output` is what the code printed, and the value of its last expression. Variables last from run to run. */
  run(code: string): Promise<{ output: string; error?: string }>;
}

/** Make the result the file's default export. */
export function defineEnvironment<Task, State = Record<string, unknown>>(
  definition: EnvironmentDefinition<Task, State>,
): EnvironmentDefinition<Task, State> {
  return definition;
}

/** Return it from a tool to end the episode. */
export function done(content?: unknown): Reply {
  return { $reply: { content, done: true } };
}

/** Return it from a tool to tell the model that it got something wrong. The episode goes on. */
export function mistake(reason: string): Reply {
  return { $reply: { content: `Error: ${reason}`, isError: true } };
}

/** A place to run the model's code, from which nothing of the environment can be reached. */
export function openShell(): Shell {
  throw new Error('openShell works only while Rehearse runs the file. Give the file to it with --env FILE.');
}
