/** A row `{messages, tools}`, as OpenAI or Hugging Face write it. */
import type { Conversation } from '../core/corpus';
import type { Message, ToolCall, ToolSchema } from '../core/environment';
import { isInputError } from '../core/errors';
import { isJsonObject, type Json, type JsonObject } from '../core/json';
import { isFields, type Value } from './json';
import type { Row } from './row';
import { valueAt } from './source';

const ROLES = new Map<string, Message['role']>([
  ['system', 'system'],
  ['developer', 'system'],
  ['user', 'user'],
  ['assistant', 'assistant'],
  ['tool', 'tool'],
  ['function', 'tool'],
]);

function plain(value: Value): Json {
  if (Array.isArray(value)) return value.map(plain);
  return isFields(value) ? Object.fromEntries(value.entries.map(([key, field]) => [key, plain(field)])) : value;
}

/** Tables of data sets hold nested values as JSON text. Text that is no JSON gives `undefined`. */
function unpacked(row: Row, value: Value): Json | undefined {
  try {
    return plain(typeof value === 'string' ? valueAt(row.place, JSON.parse(value)) : value);
  } catch (error) {
    if (isInputError(error)) throw error;
    return undefined;
  }
}

function objectsIn(row: Row, name: string, what: string): Row[] {
  const list = row.get(name) ?? [];
  if (!Array.isArray(list) || !list.every(isFields)) throw row.error(`${what} must be a list of objects.`);
  return list.map((item) => row.child(item));
}

function checkedName(row: Row, name: Json | undefined, what: string): string {
  if (typeof name === 'string' && /^[\w-]{1,64}$/.test(name.trim())) return name.trim();
  throw row.error(`${what} needs a "name" of up to 64 letters, digits, underscores and hyphens.`);
}

function toolsOf(row: Row): ToolSchema[] {
  const list = unpacked(row, row.get('tools', 'functions') || []);
  if (!Array.isArray(list) || !list.every(isJsonObject)) throw row.error('"tools" must be a list of objects.');
  return list.map((entry, index) => {
    const tool = isJsonObject(entry.function) ? entry.function : entry;
    const name = checkedName(row, tool.name, `tool ${index + 1}`);
    const [description, parameters] = [tool.description ?? '', tool.parameters ?? { type: 'object', properties: {} }];
    if (typeof description !== 'string') throw row.error(`the "description" of the tool "${name}" must be text.`);
    if (!isJsonObject(parameters)) throw row.error(`the "parameters" of the tool "${name}" must be a JSON Schema.`);
    return { name, description: row.asText(description, 'a description'), parameters };
  });
}

function callOf(entry: Row, which: string): ToolCall {
  const inner = entry.get('function');
  const call = isFields(inner) ? entry.child(inner) : entry;
  const name = checkedName(call, call.text('name'), `a call in ${which}`);
  const given = call.get('arguments', 'parameters') ?? '';
  if (given === '') return { name, arguments: {} };
  const value = unpacked(call, given);
  if (!isJsonObject(value))
    throw call.error(`the "arguments" of "${name}" in ${which} must be an object, or one as JSON text.`);
  // Text keeps what an object cannot, such as the last digits of a long id.
  return { name, arguments: typeof given === 'string' ? given.trim() : (value as JsonObject) };
}

function contentOf(message: Row, role: Message['role'], which: string): string {
  const content = message.get('content');
  const isPart = (item: Value): boolean => isFields(item) && message.child(item).has('type');
  if (Array.isArray(content) && (role !== 'tool' || (content.length > 0 && content.every(isPart)))) {
    const parts = objectsIn(message, 'content', `the content of ${which}`);
    if (parts.every((part) => part.has('text'))) return parts.map((part) => part.text('text')).join('\n');
    if (role !== 'tool') throw message.error(`${which} has a part that is not text. Remove it, or the chat.`);
  }
  if (role === 'tool' && typeof content === 'object') return JSON.stringify(plain(content));
  return message.asText(content, `the content of ${which}`);
}

function messageOf(row: Row, which: string): Message {
  const role = ROLES.get(row.text('role').toLowerCase());
  if (!role) {
    const found = JSON.stringify(row.text('role').slice(0, 30));
    throw row.error(`${which} needs a "role" of system, user, assistant or tool, not ${found}.`);
  }
  const content = contentOf(row, role, which);
  const legacy = row.get('function_call');
  const calls = isFields(legacy) ? [row.child(legacy)] : objectsIn(row, 'tool_calls', `"tool_calls" in ${which}`);
  if (role !== 'assistant' && calls.length > 0) throw row.error(`${which} calls a tool, which only the assistant can.`);
  if (role !== 'tool' && content === '' && calls.length === 0)
    throw row.error(`${which} is empty. Fill in "content", or remove the message.`);
  if (role !== 'assistant') return { role, content };
  if (row.flag('weight') === false)
    throw row.error(`${which} has "weight": 0, but every turn of the assistant is trained on. Remove it, or the chat.`);
  const reasoning = row.text('reasoning_content', 'reasoning', 'thinking');
  const toolCalls = calls.map((call) => callOf(call, which));
  return { role, content, ...(toolCalls.length > 0 && { toolCalls }), ...(reasoning && { reasoning }) };
}

/** Our replies answer their calls in order, while OpenAI's may come in any order and name their call. */
function inOrderOfCalls(rows: readonly Row[]): number[] {
  const order = [...rows.keys()];
  for (const [index, row] of rows.entries()) {
    const ids = objectsIn(row, 'tool_calls', '"tool_calls"').map((call) => call.text('id'));
    const replies = rows.slice(index + 1, index + 1 + ids.length);
    const answered = new Map(replies.map((reply, offset) => [reply.text('tool_call_id'), index + 1 + offset]));
    if (new Set(ids).size === ids.length && ids.every((id) => id !== '' && answered.has(id)))
      for (const [offset, id] of ids.entries()) order[index + 1 + offset] = answered.get(id) as number;
  }
  return order;
}

export function chatOf(row: Row): Conversation {
  const rows = objectsIn(row, 'messages', '"messages"');
  const read = rows.map((message, index) => messageOf(message, `message ${index + 1}`));
  const first = read.findIndex(({ role }) => role === 'assistant');
  if (first < 0) throw row.error('the chat has no turn of the assistant to learn from. Add one, or remove the row.');
  if (!read.slice(0, first).some(({ role }) => role === 'user'))
    throw rows[first].error('the assistant speaks before the user does. Put a message of the user first.');
  const late = read.findIndex(({ role }, index) => role === 'system' && index > first);
  if (late >= 0) throw rows[late].error(`message ${late + 1} is a system message in mid-chat. Move it to the start.`);
  const [messages, tools] = [inOrderOfCalls(rows).map((index) => read[index]), toolsOf(row)];
  return tools.length > 0 ? { messages, tools } : { messages };
}
