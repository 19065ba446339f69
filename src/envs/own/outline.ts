/** Checks the shape of what a user's file exports. Each of its functions stands in it as a marker. */
import type { ToolSchema } from '../../core/environment';
import { isJsonObject, type Json, type JsonObject } from '../../core/json';
import { checkMetricName, expect } from '../results';
import { schemaOf } from '../tools';
import { type McpPart, readMcpPart } from './mcp/part';
import { inPart } from './parts';

/** A definition without its code. */
export interface Outline {
  /** The parts that are functions. */
  functions: string[];
  hasTasks: boolean;
  system?: string;
  actions: 'code' | 'tools';
  tools: ToolSchema[];
  rewards: string[];
  mcp?: McpPart;
}

const FUNCTION = '[function]';
const OPTIONAL_FUNCTIONS = [
  'challenge',
  'generate',
  'state',
  'setup',
  'teardown',
  'onText',
  'success',
  'grade',
  'progress',
  'solve',
];
const PARTS = ['tasks', 'system', 'prompt', 'actions', 'tools', 'mcp', 'rewards', ...OPTIONAL_FUNCTIONS];

function expectOf(owner: JsonObject, key: string, holds: boolean, otherwise: string): asserts holds {
  inPart(owner, key, () => expect(holds, otherwise));
}

function expectOnly(keys: string[], object: JsonObject, owner: string): void {
  const stray = Object.keys(object).find((key) => !keys.includes(key));
  if (stray !== undefined)
    expectOf(object, stray, false, `${owner} has no part "${stray}". Its parts are: ${keys.join(', ')}.`);
}

function readTool([name, tool]: [string, Json | undefined]): ToolSchema {
  expect(
    isJsonObject(tool) && typeof tool.description === 'string' && tool.run === FUNCTION,
    `tools.${name} needs a description and a function run.`,
  );
  expectOnly(['description', 'parameters', 'run'], tool, `tools.${name}`);
  return { name, description: tool.description as string, parameters: schemaOf(name, tool.parameters) };
}

function rewardNames({ rewards, success, grade }: JsonObject): string[] {
  if (grade !== undefined) {
    expect((rewards ?? success) === undefined, 'grade takes the place of rewards and success. Leave those out.');
    return [];
  }
  expect(
    isJsonObject(rewards) && Object.keys(rewards).length > 0,
    'rewards must name at least one function, as in { correct: ({ task, answer }) => answer === task.answer }.',
  );
  for (const [name, reward] of Object.entries(rewards)) {
    expectOf(rewards, name, reward === FUNCTION, `rewards.${name} must be a function.`);
    expectOf(
      rewards,
      name,
      /^[\p{L}_][\p{L}\d_]*$/u.test(name),
      `the reward "${name}" needs a name of letters, digits and underscores.`,
    );
    inPart(rewards, name, () => checkMetricName('reward', name));
  }
  return Object.keys(rewards);
}

export function readOutline(value: Json | undefined): Outline {
  expect(isJsonObject(value), 'it exports no environment. Write `export default defineEnvironment({ … })`.');
  expectOnly(PARTS, value, 'an environment');
  const { tasks, system, prompt, actions = 'tools', tools = {}, mcp } = value;
  expectOf(
    value,
    'tasks',
    tasks === undefined || tasks === '[list]' || tasks === FUNCTION,
    'tasks must be a list, or a function from a split to a list.',
  );
  expectOf(value, 'prompt', prompt === FUNCTION, 'prompt must be a function that returns the user’s message.');
  expectOf(
    value,
    'system',
    system === undefined || typeof system === 'string',
    'system must be text, or a function that returns it.',
  );
  for (const part of OPTIONAL_FUNCTIONS)
    expectOf(value, part, value[part] === undefined || value[part] === FUNCTION, `${part} must be a function.`);
  expectOf(
    value,
    'tools',
    isJsonObject(tools) || tools === FUNCTION,
    'tools must be an object, with each tool under its name.',
  );
  expectOf(value, 'tools', !(mcp && tools === FUNCTION), 'beside mcp, tools must be an object, and not a function.');
  expectOf(value, 'actions', actions === 'code' || actions === 'tools', "actions must be 'code' or 'tools'.");
  expectOf(
    value,
    'onText',
    actions !== 'code' || !value.onText,
    "with actions: 'code' every turn is run as code, so onText would never be called. Take an answer through a tool.",
  );
  return {
    mcp: mcp === undefined ? undefined : inPart(value, 'mcp', () => readMcpPart(mcp)),
    functions: PARTS.filter((part) => value[part] === FUNCTION),
    hasTasks: tasks !== undefined,
    system,
    actions,
    tools: isJsonObject(tools) ? Object.entries(tools).map((tool) => inPart(tools, tool[0], () => readTool(tool))) : [],
    rewards: inPart(value, 'rewards', () => rewardNames(value)),
  };
}
