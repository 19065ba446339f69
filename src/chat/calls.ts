/** What the ways of writing a tool call have in common. */
import type { Message, ToolCall } from '../core/environment';
import { InputError } from '../core/errors';
import { isJsonObject, type JsonObject, nestsBeyond, parseJson } from '../core/json';

export type Action = Pick<Message, 'content' | 'toolCalls' | 'malformed'>;

/** One broken call spoils the turn: none of its calls is made, and its text is kept whole. */
export function malformed(content: string, reason: string): Action {
  return { content, malformed: reason };
}

/** Deeper values would overflow the stack of whatever copies or stores them. */
const MAX_DEPTH = 100;

export function readObject(json: string): JsonObject | undefined {
  const value = parseJson(json);
  return isJsonObject(value) && !nestsBeyond(value, MAX_DEPTH) ? value : undefined;
}

/** As JSON text, which keeps more than an object can: the order of all keys, and `1.0`. */
export function argumentsJson(call: ToolCall): string {
  const json = typeof call.arguments === 'string' ? call.arguments : JSON.stringify(call.arguments);
  if (readObject(json)) return json;
  throw new InputError(
    `A call to "${call.name}" has the arguments ${String(json).slice(0, 80)}. Give an object, or one as JSON text.`,
  );
}
