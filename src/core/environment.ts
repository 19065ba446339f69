/** What an environment is. It deals in messages and never sees tokens. */

import { InputError } from './errors';
import type { Json, JsonObject } from './json';

export interface ToolSchema {
  name: string;
  description: string;
  /** A JSON Schema of type `object`. */
  parameters: JsonObject;
}

export interface ToolCall {
  name: string;
  /** An object, or the same as JSON text. A parsed model turn always has the object. */
  arguments: JsonObject | string;
}

export interface Message {
  role: 'system' | 'user' | 'assistant' | 'tool';
  content: string;
  toolCalls?: ToolCall[];
  /** What a thinking model wrote before it acted. */
  reasoning?: string;
  /** Set when the model tried to call a tool and the call could not be read: a short reason, to show to the model. */
  malformed?: string;
  /** On a reply: it reports a mistake of the model's. */
  isError?: boolean;
}

/** `challenge` holds kinds of task that `train` lacks. An environment may leave it empty. */
export const SPLITS = ['train', 'dev', 'test', 'challenge'] as const;
export type Split = (typeof SPLITS)[number];

export interface Task {
  /** Unique in its environment, and the same from run to run. */
  id: string;
  /** Shared by the variants of one scenario. A scenario counts as completed when all its tasks in a split pass. */
  scenario?: string;
  data: Json;
}

/** The id of a task that was made from a user's message in a chat. Its grade means nothing. */
export const ASKED = 'asked';

export interface Check {
  name: string;
  passed: boolean;
  reason?: string;
}

export interface Outcome {
  reward: number;
  success: boolean;
  checks: Check[];
  /** The share of its goals that it reached. Left out, it is the share of its checks that pass. */
  progress?: number;
  /** Where the task is a question, for a judge of meaning. `accepted` is empty if it has no answer. */
  answer?: { question: string; given: string; accepted: string[] };
  /** What the episode did to its world, a line for each change. */
  changes?: string[];
  /** Averaged and logged beside the reward. Only those named in `reward.parts` are trained on. */
  metrics?: Record<string, number>;
  carry?: Json;
}

export interface Opening {
  messages: Message[];
  tools?: ToolSchema[];
}

/** One attempt at one task. Used once. */
export interface Episode {
  start(): Promise<Opening>;
  step(action: Message): Promise<{ reply: Message[]; done: boolean }>;
  /** `Outcome.progress` as things stand, without ending the episode. A reward for each turn needs it. */
  progress?(): Promise<number>;
  /** Valid at any turn. */
  finish(): Promise<Outcome>;
}

/** Tells the user of a part of her data that is not used, or of something else that she should know before training. */
export interface Note {
  /** Left out, it is about the data. */
  about?: string;
  text: string;
  /** A line for each thing that it is about. */
  details: string[];
}

export interface Environment {
  /** In a stable order of which any prefix is a fair sample. */
  tasks(split: Split): Promise<Task[]>;
  /** Where a server holds only so many episodes, `seat` is this one's place there. Without it, it waits for a free one. */
  open(task: Task, carry?: Json, seat?: number): Promise<Episode>;
  /** The assistant's turns of a reference solution. A warm start uses those that pass every check. */
  solve?(task: Task, carry?: Json): Promise<Message[]>;
  /** A fresh task of the kinds in `train`. It may turn out to be unsolvable, trivial or a repeat. */
  generate?(key: number): Promise<Task>;
  /** The same tasks in a deployment, a set of unstated rules, that `key` alone decides. It may share some with this one. */
  inRandomDeployment?(key: number): Environment;
  notes?(): Promise<Note[]>;
  /** Where the user's data decides how long an opening is: refuses, with a remedy, one of more than `room` tokens. */
  checkRoom?(tokensOf: (opening: Opening) => number, room: number): Promise<void>;
}

export function splitNamed(name: string): Split {
  const split = SPLITS.find((each) => each === name);
  if (!split) throw new InputError(`There is no split "${name}". Choose from: ${SPLITS.join(', ')}.`);
  return split;
}
