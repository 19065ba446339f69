/** Checks each value that comes out of a user's file. A throw says what is wrong with it, in her terms. */
import type { Message, ToolSchema } from '../../core/environment';
import { isJsonObject, type Json, type JsonObject } from '../../core/json';
import type { Reply } from '../tools';

type Value = Json | undefined;

/** Her definition without its code. */
export interface Outline {
  /** Its tasks are one list, to be dealt out to the splits. */
  listed: boolean;
  system?: string;
  tools: ToolSchema[];
  rewards: string[];
  hasSuccess: boolean;
  hasSolution: boolean;
}

const FUNCTION = '[function]';
const PARTS = ['tasks', 'state', 'system', 'prompt', 'tools', 'onText', 'rewards', 'success', 'solve'];
const TYPES = ['string', 'number', 'integer', 'boolean', 'array', 'object'];
/** A named reward is logged as a metric, beside these. */
const TAKEN = /^(reward|reward_std|frac_reward_zero_std|success|entropy|kl|loss|grad_norm|learning_rate|faults)$/;

const shown = (value: Value): string => (value === undefined ? 'nothing' : JSON.stringify(value).slice(0, 80));

function expect(holds: boolean, otherwise: string): asserts holds {
  if (!holds) throw new Error(otherwise);
}

function expectOnly(keys: string[], object: JsonObject, owner: string): void {
  const stray = Object.keys(object).find((key) => !keys.includes(key));
  expect(stray === undefined, `${owner} has no part "${stray}". Its parts are: ${keys.join(', ')}.`);
}

function schemaOf(tool: string, parameters: Json = {}): JsonObject {
  expect(isJsonObject(parameters), `tools.${tool}.parameters must be an object, such as { id: 'integer' }.`);
  if (parameters.type === 'object') return parameters;
  const properties = Object.entries(parameters).map(([name, kind]) => {
    if (isJsonObject(kind)) return [name, kind];
    if (Array.isArray(kind) && kind.length > 0 && kind.every((each) => typeof each === 'string'))
      return [name, { type: 'string', enum: kind }];
    expect(
      TYPES.includes(kind as string),
      `tools.${tool}.parameters.${name} cannot be ${shown(kind)}. Give a JSON Schema, a list of strings, or one of: ${TYPES.join(', ')}.`,
    );
    return [name, { type: kind }];
  });
  return { type: 'object', properties: Object.fromEntries(properties), required: Object.keys(parameters) };
}

function readTool([name, tool]: [string, Value]): ToolSchema {
  expect(
    isJsonObject(tool) && typeof tool.description === 'string' && tool.run === FUNCTION,
    `tools.${name} needs a description and a function run.`,
  );
  expectOnly(['description', 'parameters', 'run'], tool, `tools.${name}`);
  return { name, description: tool.description as string, parameters: schemaOf(name, tool.parameters) };
}

export function readOutline(value: Value): Outline {
  expect(isJsonObject(value), 'it exports no environment. Write `export default defineEnvironment({ … })`.');
  expectOnly(PARTS, value, 'an environment');
  const { tasks, system, prompt, tools = {}, rewards } = value;
  expect(tasks === '[list]' || tasks === FUNCTION, 'tasks must be a list, or a function from a split to a list.');
  expect(prompt === FUNCTION, 'prompt must be a function that returns the user’s message.');
  expect(system === undefined || (typeof system === 'string' && system !== FUNCTION), 'system must be text.');
  for (const part of ['state', 'onText', 'success', 'solve'])
    expect(value[part] === undefined || value[part] === FUNCTION, `${part} must be a function.`);
  expect(isJsonObject(tools), 'tools must be an object, with each tool under its name.');
  expect(
    isJsonObject(rewards) && Object.keys(rewards).length > 0,
    'rewards must name at least one function, as in { correct: ({ task, answer }) => answer === task.answer }.',
  );
  for (const [name, reward] of Object.entries(rewards)) {
    expect(reward === FUNCTION, `rewards.${name} must be a function.`);
    expect(
      /^[\p{L}_][\p{L}\d_]*$/u.test(name),
      `the reward "${name}" needs a name of letters, digits and underscores.`,
    );
    expect(!TAKEN.test(name), `the reward "${name}" needs another name: training reports a metric of that name.`);
  }
  return {
    listed: tasks === '[list]',
    system: system as string | undefined,
    tools: Object.entries(tools).map(readTool),
    rewards: Object.keys(rewards),
    hasSuccess: value.success !== undefined,
    hasSolution: value.solve !== undefined,
  };
}

export function readTasks(value: Value): Json[] {
  expect(Array.isArray(value), `it must return a list, and returned ${shown(value)}.`);
  expect(!value.includes(null), `task ${value.indexOf(null)} is null or undefined.`);
  return value;
}

export function readPrompt(value: Value): string {
  expect(typeof value === 'string' && value !== '', `it must return text, and returned ${shown(value)}.`);
  return value;
}

export function readReply(value: Value): Reply {
  const text = (content: Value): string | undefined =>
    typeof content === 'string' ? content : JSON.stringify(content);
  expect(value !== undefined, 'it returned nothing. Return what the model should read, or done().');
  if (!isJsonObject(value) || !isJsonObject(value.$reply)) return { content: text(value) };
  const { content, done, isError } = value.$reply;
  return { content: text(content), done: done === true, isError: isError === true };
}

export function readReward(value: Value): number {
  expect(
    typeof value === 'number' || typeof value === 'boolean',
    `it must return a finite number, true or false, and returned ${shown(value)}.`,
  );
  return Number(value);
}

export function readSuccess(value: Value): boolean {
  expect(typeof value === 'boolean', `it must return true or false, and returned ${shown(value)}.`);
  return value;
}

export function readSolution(value: Value): Message[] {
  expect(Array.isArray(value), `it must return a list of turns, and returned ${shown(value)}.`);
  return value.map((turn): Message => {
    if (typeof turn === 'string') return { role: 'assistant', content: turn };
    const { tool, args = {} } = isJsonObject(turn) ? turn : ({} as JsonObject);
    expect(typeof tool === 'string' && isJsonObject(args), `a turn is text or { tool, args }, not ${shown(turn)}.`);
    return { role: 'assistant', content: '', toolCalls: [{ name: tool, arguments: args }] };
  });
}
