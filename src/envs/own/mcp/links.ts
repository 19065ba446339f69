/** The two ways to an MCP server: the address in `env.url`, or the command in a trusted file. */
import { SdkHttpError, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import type { RunConfig } from '../../../core/config';
import { InputError, messageOf } from '../../../core/errors';
import { mixedContentCause } from '../../../core/mixed-content';
import type { ServerAccess } from '../../../core/outside';
import { type Server, serversAt } from '../../outside/server';
import type { Link } from './connection';
import { type McpPart, namesFolder } from './part';

const REMEDY =
  'Check that env.url is its Streamable HTTP address, which often ends in /mcp. For the page, it must also allow this site (CORS).';

function httpLink(server: Server): Link {
  const { url, access, timeoutSeconds } = server;
  const transport = new StreamableHTTPClientTransport(new URL(url), {
    requestInit: { headers: access.token ? { Authorization: `Bearer ${access.token}` } : {} },
    async fetch(address, init) {
      // We listen for nothing, and a browser has only six connections to a host.
      if (init?.method === 'GET' && !new Headers(init.headers).has('last-event-id'))
        return new Response(null, { status: 405 });
      const timeout = init?.method === 'DELETE' && { signal: AbortSignal.timeout(Math.ceil(1000 * timeoutSeconds)) };
      const response = await fetch(address, { ...init, ...timeout, redirect: 'manual', credentials: 'omit' });
      server.refuseDetour(response.status);
      return response;
    },
  });
  return {
    name: `the MCP server at ${url}`,
    transport,
    explain(error) {
      if (error instanceof InputError) return error.message;
      const cause = error instanceof SdkHttpError ? `It answered with ${error.status}` : server.quote(messageOf(error));
      return `${cause}. ${mixedContentCause(url) ?? REMEDY}`;
    },
    leave: () => transport.terminateSession(),
  };
}

/** Gives a maker of links. An address comes before a command, so that one file serves the page too. */
export async function linksTo(
  part: McpPart,
  file: string,
  config: RunConfig,
  access?: ServerAccess,
): Promise<() => Promise<Link>> {
  const [{ command, args, env }, { url }] = [part, config.env];
  if (url !== undefined) {
    if (!/^https?:\/\/[^,]+$/.test(url) || !URL.canParse(url))
      throw new InputError('For an MCP server, env.url must be one http or https address.');
    const [server] = serversAt([url], { config, access });
    await access?.checkServer?.();
    return async () => httpLink(server);
  }
  if (command === undefined)
    throw new InputError('mcp names no server. Give it a command, or set env.url to the address of one that runs.');
  const trust = access?.trust;
  if (!trust) {
    throw new InputError(
      `mcp would run the program "${command}", which needs --trust on the command line, and which no browser can do. Or start the server yourself, and set env.url to its Streamable HTTP address.`,
    );
  }
  return async () => {
    const { transport, folder, lastWords } = await trust.prepareServer({ command, args, env }, file);
    return {
      name: `the MCP server "${command}"`,
      transport,
      // Otherwise `/workspace` may be a real folder, as it is in many containers.
      folder: namesFolder(part) ? folder : undefined,
      explain: (error) => lastWords() || messageOf(error),
    };
  };
}
