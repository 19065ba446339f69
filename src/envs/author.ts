/**
 * `rehearse/env`: what the author of an environment imports. The built-in environments are written with it too, and
 * `from-definition.ts` runs them all. See docs/guides/environments.md.
 *
 * For a user's file, `own/harness.ts` stands in for this module.
 */
import type { Check, Task as NamedTask, Outcome, ToolCall, ToolSchema } from '../core/environment';
import type { Json } from '../core/json';

type Awaitable<T> = T | Promise<T>;
type Schema = Record<string, unknown>;
type TypeName = 'string' | 'number' | 'integer' | 'boolean' | 'array' | 'object';

/** What an episode has from its start, beside its task. */
interface Start {
  /** The task's id. */
  id?: string;
  /** What the training method gave the episode to start with, such as a library of skills. */
  carry?: Json;
}

/** One episode, as the environment's functions see it. */
export interface Context<Task, State> extends Start {
  task: Task;
  state: State;
  /** The model's last turn without a tool call. Empty until there is one. */
  answer: string;
}

/** The context that Rehearse hands to the functions of your own environment. */
export interface LiveContext<Task, State> extends Context<Task, State> {
  /** Gives the reply of the model at `endpoint.url`. Text alone is a user's message. The temperature is 0 unless set. */
  ask(
    messages: string | { role: 'system' | 'user' | 'assistant'; content: string }[],
    options?: { temperature?: number },
  ): Promise<string>;
  /** This episode's MCP server. */
  mcp: {
    /** Calls any of its tools, and throws if it refuses. `data` is the result's structured content. */
    // biome-ignore lint/suspicious/noExplicitAny: only the server knows the shape
    call(name: string, args?: Record<string, unknown>): Promise<{ text: string; data?: any }>;
    /** The real path of `{folder}`, if the command names it. In calls and their results it is `/workspace`. */
    folder: string;
  };
}

/** Made by `done`, `mistake` or `reply`. */
export interface Reply {
  $reply: { content?: unknown; done?: boolean; isError?: boolean };
}

export interface Tool<Task, State, Given = Context<Task, State>> {
  description: string;
  /** A JSON Schema of type `object`; or required arguments by name, each with a type, a list of choices or a schema. */
  parameters?: Record<string, TypeName | readonly string[] | Schema> | ({ type: 'object' } & Schema);
  /** Gets only arguments that fit. The model reads a string as it is, and any other value as JSON. */
  // biome-ignore lint/suspicious/noExplicitAny: their types are in `parameters`, and are checked when the tool is called
  run(args: any, context: Given): unknown;
}

/** Tools that check their own arguments. */
export interface Toolbox<Task, State, Given = Context<Task, State>> {
  schemas: ToolSchema[];
  call(call: ToolCall, context: Given): unknown;
}

/** The setting `env.url` names a server that runs already, in place of `command`. */
export interface McpServer<Given> {
  /** The program that speaks MCP over stdio. It needs `--trust`. */
  command?: string;
  /** Here and in `env`, `{folder}` stands for a new, empty folder that is this server's alone. */
  args?: string[];
  env?: Record<string, string | undefined>;
  /** The tools that the model gets. Left out, it gets all. */
  tools?: string[];
  /** Clears the server's state, before each episode's `setup`. With it, a process serves one episode after another. */
  reset?(context: Given): unknown;
}

/** Made by `named`. */
export interface Named<Task> {
  $task: Omit<NamedTask, 'data'> & { data: Task };
}

/** A row of the user's data, by column. The cells of a CSV file or a sheet are text. */
// biome-ignore lint/suspicious/noExplicitAny: only her files know the columns
type Row = Record<string, any>;

type Tasks<Task> = readonly (Task | Named<Task>)[];

export type Grade = Omit<Outcome, 'checks'> & { checks?: Check[] };

/** A turn of a solution: a tool call, or text. */
export type Action = string | { tool: string; args?: Record<string, unknown> };

export interface AnyDefinition<Task, State, Given = Context<Task, State>> {
  /**
   * Plain data. One list is dealt out to `train`, `dev` and `test`. A function gives each split's own, and gets that
   * split's rows if the run has data. Left out, each row of the data is a task.
   */
  tasks?: Tasks<Task> | ((split: 'train' | 'dev' | 'test', rows: Row[]) => Awaitable<Tasks<Task>>);
  /** Held-out tasks of kinds that `train` lacks. */
  challenge?(): Awaitable<Tasks<Task>>;
  /** A fresh task of the kinds in `train`, for `syntheticTasks`. The key alone must decide it. */
  generate?(key: number): Awaitable<Task | Named<Task>>;
  /** What an episode starts with, and its tools may change. Left out, it is `{}`. Each episode gets its own copy. */
  state?(task: Task): Awaitable<State>;
  /** Runs after `state`, and before all else. */
  setup?(context: Given): unknown;
  /** Runs once, when the episode has been graded or has failed. */
  teardown?(context: Given): unknown;
  /** The system message. An empty one is left out. */
  system?: string | ((context: Given) => Awaitable<string>);
  /** The user's message. The model sees nothing else of the task. */
  prompt(context: Given): Awaitable<string>;
  /** With `code`, each turn is JavaScript, which calls the tools as `apis.tools.NAME({ … })`. Left out, it is `tools`. */
  actions?: 'code' | 'tools';
  /** A function gives each episode tools of its own. */
  tools?: Record<string, Tool<Task, State, Given>> | ((context: Given) => Awaitable<Toolbox<Task, State, Given>>);
  /** An MCP server, whose tools the model gets beside `tools`. */
  mcp?: McpServer<Given>;
  /** Replies to a turn without a tool call, as a tool would. Left out, such a turn ends the episode. */
  onText?(text: string, context: Given): unknown;
  /** The reward is their mean, unless `reward.parts` weighs them by name. */
  rewards?: Record<string, (context: Given) => Awaitable<number | boolean>>;
  /** Left out, an episode succeeds when every reward is at least 1. */
  success?(context: Given): Awaitable<boolean>;
  /** In place of `rewards` and `success`: the whole outcome, with checks and metrics of its own. */
  grade?(context: Given): Awaitable<Grade>;
  /** The share of the work that is done so far, for `reward.mode=turns`. */
  progress?(context: Given): Awaitable<number>;
  solve?(task: Task, start: Start): Awaitable<readonly Action[]>;
}

/** The usual kind, with tasks of its own, named rewards and the same tools in every episode. Its author's tests can call these by name. */
export interface EnvironmentDefinition<Task, State, Given = Context<Task, State>>
  extends AnyDefinition<Task, State, Given> {
  /** As a rest parameter, `rows` has its type in the function, and a test may still leave it out. */
  tasks: Tasks<Task> | ((split: 'train' | 'dev' | 'test', ...rows: Row[][]) => Awaitable<Tasks<Task>>);
  system?: string;
  tools?: Record<string, Tool<Task, State, Given>>;
  rewards: NonNullable<AnyDefinition<Task, State, Given>['rewards']>;
  solve?(task: Task, start?: Start): Awaitable<readonly Action[]>;
}

export interface Shell {
  /** `output` is what the code printed, and the value of its last expression. Variables last from run to run. */
  run(code: string): Promise<{ output: string; error?: string }>;
}

/** Make the result the file's default export. */
export function defineEnvironment<Task, State = Record<string, unknown>>(
  definition: EnvironmentDefinition<Task, State, LiveContext<Task, State>>,
): EnvironmentDefinition<Task, State>;
export function defineEnvironment<Task = Row, State = Record<string, unknown>>(
  definition: AnyDefinition<Task, State, LiveContext<Task, State>>,
): AnyDefinition<Task, State>;
export function defineEnvironment(definition: object): object {
  return definition;
}

/** Gives a task an id of its own, and perhaps a scenario that it shares with its variants. */
export function named<Task>(task: Named<Task>['$task']): Named<Task> {
  return { $task: task };
}

/** Return it from a tool to say at once what the model reads, whether that is an error, and whether the episode ends. */
export function reply(parts: Reply['$reply']): Reply {
  return { $reply: parts };
}

/** Return it from a tool to end the episode. */
export function done(content?: unknown): Reply {
  return reply({ content, done: true });
}

/** Return it from a tool to tell the model that it got something wrong. The episode goes on. */
export function mistake(reason: string): Reply {
  return reply({ content: `Error: ${reason}`, isError: true });
}

/** A place to run the model's code, from which nothing of the environment can be reached. */
export function openShell(): Shell {
  const running: { openShell(): Shell } | undefined = Reflect.get(globalThis, Symbol.for('rehearse/env'));
  if (running) return running.openShell();
  throw new Error('openShell works only while Rehearse runs the file. Give the file to it with --env FILE.');
}
