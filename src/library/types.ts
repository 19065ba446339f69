/** What the library promises, on both platforms. See docs/guides/library.md. */

import type { AgentSpec } from '../core/agent-spec';
import type { Message, Split, ToolCall, ToolSchema } from '../core/environment';
import type { EvalEvent, RunEvent } from '../core/events';
import type { Settings as WholeSettings } from '../settings/schema';

export type { AgentSpec, EvalEvent, Message, RunEvent, Split, ToolCall, ToolSchema };

/** Any of a run's settings, nested as in a config file. */
export type Settings = Partial<Omit<WholeSettings, 'data'>>;

/** `Data` is a path under Node, and a `File` in a browser. */
export interface JobOptions<Data> {
  /** `assistant` if unset. A saved run has its own settings in place of a preset. */
  preset?: string;
  settings?: Settings;
  data?: Data[];
  /** Under Node, runs your own environment as an ordinary module, with all your rights. No run stores it. */
  trust?: boolean;
}

export interface Watching {
  /** If it throws, the work stops and fails with that error. */
  onEvent?(event: RunEvent): void;
  /** Stops the work, which then fails with the signal's reason. Finished steps stay saved. */
  signal?: AbortSignal;
}

export interface TrainOptions<Data> extends JobOptions<Data>, Watching {
  /** Where the run is saved: a folder under Node, and any name in a browser. */
  run: string;
  /** Go on with the run that is there, if one is. Without it, such a run is refused. */
  resume?: boolean;
}

export interface TrainResult {
  step: number;
  /** The checkpoint that did best on `dev`. */
  bestStep?: number;
  weightsSha256: string;
  /** All of the run's, those before a resume included. */
  evaluations: EvalEvent[];
}

export interface CheckpointOptions {
  /** Without one, it is the model as it was shipped. */
  run?: string;
  /** `last` if unset. */
  step?: number | 'best' | 'last';
}

export interface EvaluateOptions<Data> extends JobOptions<Data>, CheckpointOptions, Watching {
  /** `test` if unset. */
  split?: Split;
}

/** `data` is read only for the system message and the tools, and only if the run has not stored them. */
export interface AgentOptions<Data = never> extends JobOptions<Data>, CheckpointOptions, Watching {}

/** A message as OpenAI's and Hugging Face's libraries write it. */
export interface OpenAiMessage {
  role: Message['role'] | 'developer' | 'function';
  content?: string | readonly object[] | null;
  tool_calls?: readonly object[] | null;
  tool_call_id?: string;
  reasoning_content?: string | null;
  name?: string;
}

/** A tool in one of the other shapes: OpenAI's, MCP's, Anthropic's, or with the short form of parameters. */
export type OtherTool =
  | { type?: string; function: object }
  | { name: string; description?: string; parameters?: object; inputSchema?: object; input_schema?: object };

export interface ReplyOptions {
  /** A list, or tools under their names as an environment has them. */
  tools?: (ToolSchema | OtherTool)[] | Record<string, { description?: string; parameters?: object }>;
  /** 0, which is greedy, if unset. */
  temperature?: number;
  /** Above temperature 0, each seed gives another sample. */
  seed?: number;
  /** The run's `rollout.maxTurnTokens` if unset. */
  maxTokens?: number;
  /** Hears each new piece of the agent's text, without its calls. If it throws, the request fails with that error. */
  onText?(piece: string): void;
  /** Stops this request, which then fails with the signal's reason. The agent stays loaded. */
  signal?: AbortSignal;
}

/** Gets arguments that fit the tool's schema. The model reads what it returns, as text or JSON, or what it throws. */
// biome-ignore lint/suspicious/noExplicitAny: only the tool's schema, which is known at run time, types its arguments
export type ToolFunction = (args: any, context: { signal: AbortSignal }) => unknown;

/** The job's own tools are the default of `tools`. */
export interface RunOptions extends ReplyOptions {
  /** Under the names of the tools that they run. A turn that calls a tool without one is handed back. */
  functions?: Record<string, ToolFunction>;
  /** For one message of the user's. The run's `rollout.maxTurns` if unset. */
  maxTurns?: number;
  /** Hears each turn of the agent's and each tool's reply. If it throws, the request fails with that error. */
  onMessage?(message: Message): void;
}

export interface RunResult {
  /** The whole conversation. To go on, add replies or a user's message and pass it to `run`. */
  messages: Message[];
  /** The agent answered, a tool's result ended the loop, it made calls for you to run, or it ran out of turns or tokens. */
  stop: 'answer' | 'result' | 'calls' | 'turns' | 'context';
  /** The agent's last text, or the tool's result. Empty at any other stop. */
  answer: string;
  /** Those for you to run. */
  toolCalls: ToolCall[];
}

export interface Reply extends Message {
  role: 'assistant';
  /** It ran out of tokens before it had finished. */
  truncated: boolean;
}

export interface Agent {
  /** The system message, tools and limits that it was trained with. */
  spec(): Promise<AgentSpec>;
  /** Works on a message or a conversation with those, turn after turn. The agent remembers nothing. */
  run(input: string | (Message | OpenAiMessage)[], options?: RunOptions): Promise<RunResult>;
  /** The next turn of a conversation. It adds no system message or tools, and runs no tool. */
  reply(messages: (Message | OpenAiMessage)[], options?: ReplyOptions): Promise<Reply>;
  /** Frees the model. */
  close(): void;
}

export interface Library<Data> {
  train(options: TrainOptions<Data>): Promise<TrainResult>;
  evaluate(options?: EvaluateOptions<Data>): Promise<EvalEvent>;
  loadAgent(options?: AgentOptions<Data>): Promise<Agent>;
}
