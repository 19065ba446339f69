/** The one reader of tools and their calls, in the shapes of OpenAI, Hugging Face, Anthropic, MCP and our environments. */
import type { ToolCall, ToolSchema } from './environment';
import { isJsonObject, type Json, type JsonObject } from './json';
import { readParameters } from './json-schema';
import { Keys, type Reading, unpacked } from './reading';

const SCHEMA_KEYS = ['parameters', 'input_schema', 'parameters_json_schema'];

function nameIn(keys: Keys, what: string, reading: Reading): string {
  const name = keys.get('name');
  return (typeof name === 'string' && reading.text(name, 'a name')) || reading.refuse(`${what} needs a "name".`);
}

/** Where the usual key is absent, another that holds an object may well be it. Taking it for nothing would lose it. */
function refuseStray(keys: Keys, owner: string, usual: string, reading: Reading): void {
  const [stray] = keys.unread.find(([, value]) => typeof value === 'object' || /^\s*[[{]/.test(String(value))) ?? [];
  if (stray !== undefined)
    reading.refuse(`${owner} has "${stray.slice(0, 60)}" and no "${usual}". Rename it, or add "${usual}": {}.`);
}

function readTool(entry: JsonObject, what: string, reading: Reading): ToolSchema {
  const keys = new Keys(entry).unwrap('function');
  keys.skip('type');
  const name = nameIn(keys, what, reading);
  const description = reading.text(keys.get('description'), `the "description" of the tool "${name}"`);
  const given = keys.get(...SCHEMA_KEYS);
  if (given === undefined) refuseStray(keys, `the tool "${name}"`, 'parameters', reading);
  keys.noteUnread('a tool', reading);
  const schema = unpacked(given ?? { type: 'object', properties: {} }, reading);
  if (isJsonObject(schema) && Object.keys(schema).length === 0) return { name, description, parameters: {} };
  const parameters = readParameters(schema, (problem) => reading.refuse(`in the tool "${name}", parameters${problem}`));
  return { name, description, parameters };
}

/** A list, or tools under their names as an environment has them, or either as JSON text. */
export function readTools(given: unknown, reading: Reading): ToolSchema[] {
  const value = unpacked(given || [], reading);
  const byName = isJsonObject(value) && Object.values(value).every(isJsonObject);
  const list: unknown = byName
    ? Object.entries(value).map(([name, tool]) => ({ name, ...(tool as JsonObject) }))
    : value;
  if (!Array.isArray(list) || !list.every(isJsonObject)) return reading.refuse('"tools" must be a list of objects.');
  return list.map((entry, index) => readTool(entry, `tool ${index + 1}`, reading));
}

/** A call, with the id by which its reply may name it. `where` is its message. */
export function readCall(entry: Json, where: string, reading: Reading): { call: ToolCall; id: string } {
  if (!isJsonObject(entry)) return reading.refuse(`the calls in ${where} must be a list of objects.`);
  const keys = new Keys(entry).unwrap('function');
  keys.skip('type', 'index');
  const id = String(keys.get('id') ?? '').trim();
  const name = nameIn(keys, `a call in ${where}`, reading);
  const given = keys.get('arguments', 'parameters', 'args', 'input');
  if (given === undefined) refuseStray(keys, `the call of "${name}" in ${where}`, 'arguments', reading);
  keys.noteUnread('a call', reading);
  if (given === undefined || given === '') return { call: { name, arguments: {} }, id };
  const value = unpacked(given, reading);
  if (!isJsonObject(value))
    return reading.refuse(`the "arguments" of "${name}" in ${where} must be an object, or one as JSON text.`);
  // Text keeps what an object cannot, such as the last digits of a long id.
  return { call: { name, arguments: typeof given === 'string' ? given.trim() : value }, id };
}
