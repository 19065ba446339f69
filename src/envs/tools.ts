/** Checks a model's tool call against the tool's schema, and runs it. */
import { z } from 'zod';
import type { ToolCall, ToolSchema } from '../core/environment';
import { InputError, messageOf } from '../core/errors';
import { isJsonObject, type JsonObject } from '../core/json';

/** What the model is told. `isError` marks a mistake of the model's; `done` ends the episode. */
export interface Reply {
  content?: string;
  isError?: boolean;
  done?: boolean;
}

/** A string is short for `{ content }`. */
export type Result = string | Reply | Promise<string | Reply>;

export interface Tool<State> {
  description: string;
  /** A JSON Schema of type `object`. */
  parameters: JsonObject;
  /** Gets only arguments that fit `parameters`. A throw is a fault of the environment, not of the model. */
  run(args: JsonObject, state: State): Result;
}

export interface Toolbox<State> {
  schemas: ToolSchema[];
  call(call: ToolCall, state: State): Result;
}

/** An error may quote the model, and must not fill its context. */
const MAX_ERROR_LENGTH = 160;

export function mistake(reason: string): Reply {
  const short = reason.length > MAX_ERROR_LENGTH ? `${reason.slice(0, MAX_ERROR_LENGTH)}…` : reason;
  return { content: `Error: ${short}`, isError: true };
}

function validatorOf(name: string, parameters: JsonObject): z.ZodType {
  // The names that both OpenAI's and Hugging Face's formats take.
  if (!/^[A-Za-z_]\w{0,63}$/.test(name)) {
    throw new InputError(`The tool "${name}" needs another name: up to 64 letters, digits and underscores.`);
  }
  if (parameters?.type !== 'object') {
    throw new InputError(`The parameters of the tool "${name}" must be a JSON Schema with "type": "object".`);
  }
  try {
    return z.fromJSONSchema(parameters);
  } catch (error) {
    throw new InputError(`The parameters of the tool "${name}" are not a usable JSON Schema: ${messageOf(error)}`);
  }
}

/** Text that is not JSON gives `undefined`. */
export function argumentsOf(call: ToolCall): unknown {
  if (typeof call.arguments !== 'string') return structuredClone(call.arguments);
  try {
    return JSON.parse(call.arguments);
  } catch {
    return undefined;
  }
}

function describe({ path, message }: z.core.$ZodIssue, args: JsonObject): string {
  if (path.length === 0) return message;
  const name = path.join('.');
  return path.length === 1 && !Object.hasOwn(args, name) ? `"${name}" is missing` : `"${name}": ${message}`;
}

export function toolbox<State>(tools: Record<string, Tool<State>>): Toolbox<State> {
  const entries = Object.entries(tools);
  const validators = new Map(entries.map(([name, tool]) => [name, validatorOf(name, tool.parameters)]));
  return {
    schemas: entries.map(([name, { description, parameters }]) => ({ name, description, parameters })),
    call(call: ToolCall, state: State): Result {
      const validator = validators.get(call.name);
      if (!validator) return mistake(`unknown tool. The tools are: ${Object.keys(tools).join(', ') || 'none'}.`);
      const args = argumentsOf(call);
      if (!isJsonObject(args)) return mistake(`the arguments of ${call.name} must be a JSON object.`);
      const checked = validator.safeParse(args);
      if (!checked.success)
        return mistake(`wrong arguments for ${call.name}: ${describe(checked.error.issues[0], args)}.`);
      return tools[call.name].run(checked.data as JsonObject, state);
    },
  };
}
