/** The one reader of tools and their calls, in the shapes of OpenAI, Hugging Face, Anthropic, MCP and our environments. */
import type { ToolCall, ToolSchema } from './environment';
import { isJsonObject, type Json, type JsonObject, parseJson } from './json';
import { readParameters } from './json-schema';
import { fold, Keys, type Reading, unpacked, verbatim } from './reading';

const SCHEMA_KEYS = ['parameters', 'input_schema', 'parameters_json_schema'];

/** Keys of MCP, Anthropic, Gemini and Hugging Face that hold an object, but never the parameters or the arguments. */
const BESIDE_KEYS =
  /^(annotations|outputschema|returns?|responses?|results?|cachecontrol|meta|metadata|icons|tags|(input)?examples)$/;

function nameIn(keys: Keys, what: string, reading: Reading): string {
  const name = keys.get('name');
  return typeof name === 'string' ? reading.text(name, 'a name') : reading.refuse(`${what} needs a "name".`);
}

/** Where the usual key is absent, another that holds an object may well be it. Taking it for nothing would lose it. */
function refuseStray(keys: Keys, owner: string, usual: string, reading: Reading): void {
  const hasParts = (value: unknown): boolean => typeof value === 'object' && Object.keys(value ?? {}).length > 0;
  const [stray] =
    keys.unread.find(([key, value]) => !BESIDE_KEYS.test(fold(key)) && hasParts(unpacked(value, reading))) ?? [];
  if (stray !== undefined)
    reading.refuse(`${owner} has "${stray.slice(0, 60)}" and no "${usual}". Rename it, or add "${usual}": {}.`);
}

/** What is neither a schema nor the short form stays as it is, since a chat template shows it whole. */
function parametersIn(given: JsonObject): JsonObject {
  try {
    return Object.keys(given).length === 0
      ? given
      : readParameters(given, (problem) => {
          throw new Error(problem);
        });
  } catch {
    return given;
  }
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
  if (!isJsonObject(schema)) return reading.refuse(`the "parameters" of the tool "${name}" must be a JSON Schema.`);
  return { name, description, parameters: parametersIn(schema) };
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

/** A call whose name and arguments are still as they were given. `where` is its message. */
function partsOfCall(entry: Json, where: string, reading: Reading): { name: string; given: Json; id: string } {
  if (!isJsonObject(entry)) return reading.refuse(`the calls in ${where} must be a list of objects.`);
  const keys = new Keys(entry).unwrap('function');
  keys.skip('type', 'index', 'extra_content');
  const id = String(keys.get('id') ?? '').trim();
  const name = nameIn(keys, `a call in ${where}`, reading);
  const given = keys.get('arguments', 'parameters', 'args', 'input');
  if (given === undefined) refuseStray(keys, `the call of "${name}" in ${where}`, 'arguments', reading);
  keys.noteUnread('a call', reading);
  // Text keeps what an object cannot, such as the last digits of a long id.
  return { name, given: typeof given === 'string' ? given.trim() || {} : (given ?? {}), id };
}

/** What a message lists as its calls, or else its one call in OpenAI's older shape. */
export function listedCalls(message: Keys, reading: Reading): Json[] {
  const under = (name: string): Json[] => [unpacked(message.get(name) || [], reading) ?? null].flat();
  const calls = under('tool_calls');
  return calls.length > 0 ? calls : under('function_call');
}

/** A call, with the id by which its reply may name it. */
export function readCall(entry: Json, where: string, reading: Reading): { call: ToolCall; id: string } {
  const { name, given, id } = partsOfCall(entry, where, reading);
  if (!isJsonObject(unpacked(given, reading)))
    reading.refuse(`the "arguments" of "${name}" in ${where} must be an object, or one as JSON text.`);
  return { call: { name, arguments: given as ToolCall['arguments'] }, id };
}

/** The calls in a turn that a model just wrote. Arguments that are no object are its mistake, and stay as text. */
export function readModelCalls(turn: JsonObject, refuse: Reading['refuse']): ToolCall[] {
  const reading = verbatim(refuse);
  return listedCalls(new Keys(turn), reading).map((entry) => {
    const { name, given } = partsOfCall(entry, 'the turn', reading);
    const value = typeof given === 'string' ? parseJson(given) : given;
    if (isJsonObject(value)) return { name, arguments: value };
    return { name, arguments: typeof given === 'string' ? given : JSON.stringify(given) };
  });
}
