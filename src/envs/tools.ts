/** Checks a model's tool call against the tool's schema, and runs it. */
import type { ToolCall } from '../core/environment';
import { InputError, messageOf } from '../core/errors';
import { isJsonObject, type JsonObject, parseJson } from '../core/json';
import { readParameters } from '../core/json-schema';
import { type ArgumentCheck, argumentCheck } from '../core/tool-arguments';
import { type Reply, reply, type Tool, type Toolbox } from './author';

/** An error may quote the model, and must not fill its context. */
const MAX_ERROR_LENGTH = 160;

/** What the model reads when it got something wrong. */
export function shortError(reason: string): { content: string; isError: true } {
  const short = reason.length > MAX_ERROR_LENGTH ? `${reason.slice(0, MAX_ERROR_LENGTH)}…` : reason;
  return { content: `Error: ${short}`, isError: true };
}

/** A tool's `parameters` as a JSON Schema, whichever way they were written. */
export function schemaOf(tool: string, parameters: unknown = {}): JsonObject {
  const schema = readParameters(parameters, (problem) => {
    throw new InputError(`tools.${tool}.parameters${problem}`);
  });
  return { ...schema, type: 'object' };
}

/** A tool of an MCP server. Its user cannot change its schema, so one that we cannot enforce is left to the server. */
export interface ServedTool<Task, State> extends Tool<Task, State> {
  isServed: true;
}

function validatorOf(name: string, parameters: JsonObject, isServed: boolean): ArgumentCheck {
  // The names that both OpenAI's and Hugging Face's formats take.
  if (!/^[A-Za-z_]\w{0,63}$/.test(name)) {
    throw new InputError(`The tool "${name}" needs another name: up to 64 letters, digits and underscores.`);
  }
  try {
    return argumentCheck(parameters);
  } catch (error) {
    if (isServed) return (args) => ({ args });
    throw new InputError(`The parameters of the tool "${name}" are not a usable JSON Schema: ${messageOf(error)}`);
  }
}

/** Text that is not JSON gives `undefined`. */
export function argumentsOf(call: ToolCall): unknown {
  return typeof call.arguments === 'string' ? parseJson(call.arguments) : structuredClone(call.arguments);
}

export function toolbox<Task, State>(tools: Record<string, Tool<Task, State>>): Toolbox<Task, State> {
  const schemas = Object.entries(tools).map(([name, { description, parameters }]) => ({
    name,
    description,
    parameters: schemaOf(name, parameters),
  }));
  const validators = new Map(
    schemas.map(({ name, parameters }) => [name, validatorOf(name, parameters, 'isServed' in tools[name])]),
  );
  const refuse = (reason: string): Reply => reply(shortError(reason));
  return {
    schemas,
    call(call, context): unknown {
      const validator = validators.get(call.name);
      if (!validator) return refuse(`unknown tool. The tools are: ${Object.keys(tools).join(', ') || 'none'}.`);
      const args = argumentsOf(call);
      if (!isJsonObject(args)) return refuse(`the arguments of ${call.name} must be a JSON object.`);
      const checked = validator(args);
      if ('problem' in checked) return refuse(`wrong arguments for ${call.name}: ${checked.problem}.`);
      return tools[call.name].run(checked.args, context);
    },
  };
}
