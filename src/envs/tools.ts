/** Checks a model's tool call against the tool's schema, and runs it. */
import { z } from 'zod';
import type { ToolCall } from '../core/environment';
import { InputError, messageOf } from '../core/errors';
import { isJsonObject, type JsonObject, parseJson } from '../core/json';
import { type Reply, reply, type Tool, type Toolbox } from './author';
import { shown } from './results';

/** An error may quote the model, and must not fill its context. */
const MAX_ERROR_LENGTH = 160;
const TYPES = ['string', 'number', 'integer', 'boolean', 'array', 'object'];

/** What the model reads when it got something wrong. */
export function shortError(reason: string): { content: string; isError: true } {
  const short = reason.length > MAX_ERROR_LENGTH ? `${reason.slice(0, MAX_ERROR_LENGTH)}…` : reason;
  return { content: `Error: ${short}`, isError: true };
}

/** A tool's `parameters` as a JSON Schema, whichever way they were written. */
export function schemaOf(tool: string, parameters: unknown = {}): JsonObject {
  if (!isJsonObject(parameters))
    throw new InputError(`tools.${tool}.parameters must be an object, such as { id: 'integer' }.`);
  if (parameters.type === 'object') return parameters;
  const properties = Object.entries(parameters).map(([name, kind]) => {
    if (isJsonObject(kind)) return [name, kind];
    if (Array.isArray(kind) && kind.length > 0 && kind.every((each) => typeof each === 'string'))
      return [name, { type: 'string', enum: kind }];
    if (TYPES.includes(kind as string)) return [name, { type: kind }];
    throw new InputError(
      `tools.${tool}.parameters.${name} cannot be ${shown(kind)}. Give a JSON Schema, a list of strings, or one of: ${TYPES.join(', ')}.`,
    );
  });
  return { type: 'object', properties: Object.fromEntries(properties), required: Object.keys(parameters) };
}

function validatorOf(name: string, parameters: JsonObject): z.ZodType {
  // The names that both OpenAI's and Hugging Face's formats take.
  if (!/^[A-Za-z_]\w{0,63}$/.test(name)) {
    throw new InputError(`The tool "${name}" needs another name: up to 64 letters, digits and underscores.`);
  }
  try {
    return z.fromJSONSchema(parameters);
  } catch (error) {
    throw new InputError(`The parameters of the tool "${name}" are not a usable JSON Schema: ${messageOf(error)}`);
  }
}

/** Text that is not JSON gives `undefined`. */
export function argumentsOf(call: ToolCall): unknown {
  return typeof call.arguments === 'string' ? parseJson(call.arguments) : structuredClone(call.arguments);
}

function describe({ path, message }: z.core.$ZodIssue, args: JsonObject): string {
  if (path.length === 0) return message;
  const name = path.join('.');
  return path.length === 1 && !Object.hasOwn(args, name) ? `"${name}" is missing` : `"${name}": ${message}`;
}

export function toolbox<Task, State>(tools: Record<string, Tool<Task, State>>): Toolbox<Task, State> {
  const schemas = Object.entries(tools).map(([name, { description, parameters }]) => ({
    name,
    description,
    parameters: schemaOf(name, parameters),
  }));
  const validators = new Map(schemas.map(({ name, parameters }) => [name, validatorOf(name, parameters)]));
  const refuse = (reason: string): Reply => reply(shortError(reason));
  return {
    schemas,
    call(call, context): unknown {
      const validator = validators.get(call.name);
      if (!validator) return refuse(`unknown tool. The tools are: ${Object.keys(tools).join(', ') || 'none'}.`);
      const args = argumentsOf(call);
      if (!isJsonObject(args)) return refuse(`the arguments of ${call.name} must be a JSON object.`);
      const checked = validator.safeParse(args);
      if (!checked.success)
        return refuse(`wrong arguments for ${call.name}: ${describe(checked.error.issues[0], args)}.`);
      return tools[call.name].run(checked.data, context);
    },
  };
}
