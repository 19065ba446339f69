/** An MCP server's tools, as the model sees and calls them. */
import type { Tool } from '@modelcontextprotocol/client';
import type { ToolSchema } from '../../../core/environment';
import { InputError } from '../../../core/errors';
import type { JsonObject } from '../../../core/json';
import { type Reply, reply } from '../../author';
import type { Connection } from './connection';

export interface ServerTool extends ToolSchema {
  /** MCP allows dots and hyphens in a name, and chat formats do not. */
  nameOnServer: string;
  readOnly: boolean;
}

function toolOf({ name, title, description, inputSchema, annotations }: Tool): ServerTool {
  const { $schema: _, ...parameters } = inputSchema as JsonObject;
  return {
    name: name
      .replace(/\W/g, '_')
      .replace(/^(?=\d)/, '_')
      .slice(0, 64),
    nameOnServer: name,
    description: description ?? title ?? '',
    parameters,
    readOnly: annotations?.readOnlyHint === true,
  };
}

/** The `wanted` ones in her order, or else all. */
export function toolsIn(listed: readonly Tool[], wanted?: readonly string[]): ServerTool[] {
  const names = listed.map(({ name }) => name);
  if (names.length === 0) throw new InputError('the MCP server has no tools.');
  const missing = wanted?.find((name) => !names.includes(name));
  if (missing !== undefined)
    throw new InputError(`the MCP server has no tool "${missing}". Its tools are: ${names.join(', ')}.`);
  return [...new Set(wanted ?? names)].map((name) => toolOf(listed[names.indexOf(name)]));
}

/** A refusal by the server is the model's mistake. */
export async function callForModel(connection: Connection, tool: ServerTool, args: JsonObject): Promise<Reply> {
  const { text, isError } = await connection.call(tool.nameOnServer, args);
  return reply({ content: text, isError });
}
