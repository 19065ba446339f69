/** An MCP server's tools, as the model sees and calls them. */
import type { Tool } from '@modelcontextprotocol/client';
import type { ToolSchema } from '../../../core/environment';
import { InputError } from '../../../core/errors';
import { isJsonObject, type Json, type JsonObject } from '../../../core/json';
import { type Reply, reply } from '../../author';
import type { Connection } from './connection';

/** What the model reads for a server's folder, whose real path is random and would make equal episodes differ. */
const WORKSPACE = '/workspace';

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

function withRealPaths(value: Json, folder: string): Json {
  if (typeof value === 'string')
    return `${value}/`.startsWith(`${WORKSPACE}/`) && !value.includes('\n')
      ? folder + value.slice(WORKSPACE.length)
      : value;
  if (Array.isArray(value)) return value.map((each) => withRealPaths(each, folder));
  if (!isJsonObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([name, each]) => [name, withRealPaths(each as Json, folder)]));
}

/** A refusal by the server is the model's mistake. */
export async function callForModel(connection: Connection, tool: ServerTool, args: JsonObject): Promise<Reply> {
  const { folder } = connection;
  const { text, isError } = await connection.call(
    tool.nameOnServer,
    folder ? (withRealPaths(args, folder) as JsonObject) : args,
  );
  return reply({ content: folder ? text.replaceAll(folder, WORKSPACE) : text, isError });
}
