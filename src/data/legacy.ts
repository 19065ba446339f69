/**
 * The legacy reading of data, which left parts of a chat out and kept Parquet's nulls. Runs were stored with the hash of
 * what it gave, so it must not change. It checks nothing, since its result is only used if it has that hash.
 */
import type { Conversation } from '../core/corpus';
import type { Message, ToolCall, ToolSchema } from '../core/environment';
import { isJsonObject, type Json, type JsonObject, objectIn, parseJson } from '../core/json';
import { inOrderOfCalls, type ReadMessage, roleNamed } from '../core/read-messages';
import { isFields, type Value } from './json';
import type { Row } from './row';

/** A value from Parquet, with its 64-bit integers as text. */
export function legacyValue(value: unknown): unknown {
  if (typeof value === 'bigint') return String(value);
  if (Array.isArray(value)) return value.map(legacyValue);
  if (!isJsonObject(value) || value instanceof Date || value instanceof Uint8Array) return value;
  return Object.fromEntries(Object.entries(value).map(([key, field]) => [key, legacyValue(field)]));
}

function plain(value: Value): Json {
  if (Array.isArray(value)) return value.map(plain);
  return isFields(value) ? Object.fromEntries(value.entries.map(([key, field]) => [key, plain(field)])) : value;
}

function objectsIn(row: Row, name: string): Row[] {
  return [row.get(name) ?? []].flat().map((item) => row.child(item));
}

function toolsOf(row: Row): ToolSchema[] {
  const given = row.get('tools', 'functions') || [];
  return [typeof given === 'string' ? parseJson(given) : plain(given)].flat().map((entry) => {
    const { name, description, parameters } = objectIn(objectIn(entry).function ?? entry);
    return {
      name: String(name).trim(),
      description: row.asText(String(description ?? ''), 'a description'),
      parameters: (parameters ?? { type: 'object', properties: {} }) as JsonObject,
    };
  });
}

function callOf(entry: Row): ToolCall {
  const inner = entry.get('function');
  const call = isFields(inner) ? entry.child(inner) : entry;
  const given = call.get('arguments', 'parameters') || { line: 0, column: 0, entries: [] };
  return {
    name: call.text('name'),
    arguments: typeof given === 'string' ? given.trim() : (plain(given) as JsonObject),
  };
}

function contentOf(row: Row, role: Message['role']): string {
  const content = row.get('content');
  if (typeof content !== 'object') return row.text('content');
  const isText = (part: Value): boolean => isFields(part) && ['type', 'text'].every((key) => row.child(part).has(key));
  if (role === 'tool' && !(Array.isArray(content) && content.length > 0 && content.every(isText)))
    return JSON.stringify(plain(content));
  return objectsIn(row, 'content')
    .map((part) => part.text('text'))
    .join('\n');
}

function messageOf(row: Row): ReadMessage {
  const role = roleNamed(row.text('role')) as Message['role'];
  const [listed, single] = [objectsIn(row, 'tool_calls'), row.get('function_call')];
  const toolCalls = (isFields(single) ? [row.child(single)] : listed).map(callOf);
  const reasoning = role === 'assistant' ? row.text('reasoning_content', 'reasoning', 'thinking') : '';
  const content = contentOf(row, role);
  return {
    message: { role, content, ...(toolCalls.length > 0 && { toolCalls }), ...(reasoning && { reasoning }) },
    callIds: listed.map((call) => call.text('id')),
    answers: row.text('tool_call_id'),
  };
}

export function legacyChatOf(row: Row): Conversation {
  const [messages, tools] = [inOrderOfCalls(objectsIn(row, 'messages').map(messageOf)), toolsOf(row)];
  return tools.length > 0 ? { messages, tools } : { messages };
}
