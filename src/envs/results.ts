/** Checks what the functions of a definition return. A throw says what is wrong with it, in its author's terms. */
import { z } from 'zod';
import type { Message, ToolSchema } from '../core/environment';
import { isJsonObject, type Json, type JsonObject } from '../core/json';
import { plainWords } from '../core/plain-words';
import { readTools } from '../core/read-tools';
import { verbatim } from '../core/reading';
import type { Grade } from './author';

/** A reward or a metric is logged by its name, beside these. */
const TAKEN = /^(reward|reward_std|frac_reward_zero_std|success|entropy|kl|loss|grad_norm|learning_rate|faults)$/;

export const shown = (value: unknown): string => JSON.stringify(value)?.slice(0, 80) ?? 'nothing';

export function expect(holds: boolean, otherwise: string): asserts holds {
  if (!holds) throw new Error(otherwise);
}

export function checkMetricName(kind: 'reward' | 'metric', name: string): void {
  expect(!TAKEN.test(name), `the ${kind} "${name}" needs another name: training reports a metric of that name.`);
}

function shaped<Value>(schema: z.ZodType<Value>, what: string): (value: unknown) => Value {
  return (value) => {
    const { data, error } = schema.safeParse(value, { error: plainWords(schema) });
    if (!error) return data;
    const [{ path, message }] = error.issues;
    throw new Error(`it must return ${what}, and returned ${shown(value)}. ${[...path, message].join(': ')}.`);
  };
}

const identity = z.strictObject({ id: z.string().min(1), scenario: z.string().optional(), data: z.unknown() });

export function readTask(value: unknown): unknown {
  expect(value !== null && value !== undefined, 'it must return a task, and returned nothing.');
  if (isJsonObject(value) && '$task' in value) shaped(identity, 'tasks as named({ id, data })')(value.$task);
  return value;
}

export function readTasks(value: unknown): unknown[] {
  expect(Array.isArray(value), `it must return a list, and returned ${shown(value)}.`);
  expect(!value.includes(null), `task ${value.indexOf(null)} is null or undefined.`);
  return value.map(readTask);
}

export function readSystem(value: unknown): string {
  expect(typeof value === 'string', `it must return text, and returned ${shown(value)}.`);
  return value;
}

export function readPrompt(value: unknown): string {
  expect(value !== '', 'it must return text, and returned "".');
  return readSystem(value);
}

export function readSchemas(value: unknown): ToolSchema[] {
  const refuse = (problem: string): never => {
    throw new Error(`it must return { schemas, call }, and returned ${shown(value)}. In the schemas, ${problem}`);
  };
  if (!Array.isArray(value)) refuse('a list is needed.');
  return readTools(
    value,
    verbatim(refuse, (note) => refuse(`${note}. Remove it.`)),
  );
}

export function readReply(value: unknown): { content?: string; done: boolean; isError: boolean } {
  expect(value !== undefined, 'it returned nothing. Return what the model should read, or done().');
  const { content, done, isError } =
    isJsonObject(value) && isJsonObject(value.$reply) ? value.$reply : ({ content: value } as JsonObject);
  const text = typeof content === 'string' ? content : JSON.stringify(content);
  return { content: text, done: done === true, isError: isError === true };
}

/** What a reply holds, as the data that it was before `readReply` made it text. */
export function contentOf(value: unknown): Json | undefined {
  return isJsonObject(value) && isJsonObject(value.$reply) ? value.$reply.content : (value as Json);
}

export function readReward(value: unknown): number {
  expect(
    typeof value === 'number' || typeof value === 'boolean',
    `it must return a finite number, true or false, and returned ${shown(value)}.`,
  );
  return Number(value);
}

export function readSuccess(value: unknown): boolean {
  expect(typeof value === 'boolean', `it must return true or false, and returned ${shown(value)}.`);
  return value;
}

const grade = z.strictObject({
  reward: z.number(),
  success: z.boolean(),
  checks: z.array(z.strictObject({ name: z.string(), passed: z.boolean(), reason: z.string().optional() })).optional(),
  progress: z.number().optional(),
  answer: z.strictObject({ question: z.string(), given: z.string(), accepted: z.array(z.string()) }).optional(),
  changes: z.array(z.string()).optional(),
  metrics: z.record(z.string(), z.number()).optional(),
  carry: z.json().optional(),
});

export function readGrade(value: unknown): Grade {
  const read = shaped(grade, '{ reward, success }')(value);
  for (const name of Object.keys(read.metrics ?? {})) checkMetricName('metric', name);
  return read;
}

export function readSolution(value: unknown): Message[] {
  expect(Array.isArray(value), `it must return a list of turns, and returned ${shown(value)}.`);
  return value.map((turn): Message => {
    if (typeof turn === 'string') return { role: 'assistant', content: turn };
    const { tool, args = {} } = isJsonObject(turn) ? turn : ({} as JsonObject);
    expect(typeof tool === 'string' && isJsonObject(args), `a turn is text or { tool, args }, not ${shown(turn)}.`);
    return { role: 'assistant', content: '', toolCalls: [{ name: tool, arguments: args }] };
  });
}
