/** An MCP server on the official SDK, with the awkward parts of the protocol. Run as a program, it speaks over stdio. */
import { randomUUID } from 'node:crypto';
import { createServer } from 'node:http';
import { fileURLToPath } from 'node:url';
import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { CallToolRequestSchema, ListToolsRequestSchema, McpError } from '@modelcontextprotocol/sdk/types.js';

const said = (text) => ({ content: [{ type: 'text', text }] });

function notebook() {
  const notes = [];
  const calls = {
    'notes.add-one': ({ text }) => said(`Note ${notes.push(text)} added.`),
    read: () => ({ content: [], structuredContent: { notes, pid: process.pid } }),
    clear: () => said(`${notes.splice(0).length} cleared.`),
    picture: () => ({
      content: [
        { type: 'text', text: 'Here:' },
        { type: 'image', mimeType: 'image/png', data: 'AAAA' },
        { type: 'resource', resource: { uri: 'note://1', text: 'Inside' } },
        { type: 'resource', resource: { uri: 'note://2', mimeType: 'application/pdf', blob: 'AAAA' } },
        { type: 'resource_link', name: 'third', uri: 'note://3' },
      ],
    }),
    refuse: () => ({ ...said('No such note.'), isError: true }),
    invalid() {
      throw new McpError(-32602, 'That is no note.');
    },
    crash() {
      throw new McpError(-32603, 'The disk is full.');
    },
    hang: () => new Promise(() => {}),
  };
  const tools = Object.keys(calls).map((name) => ({
    name,
    description: name,
    inputSchema: {
      type: 'object',
      ...(name === 'notes.add-one' && { properties: { text: { type: 'string' } }, required: ['text'] }),
    },
    ...(name === 'read' && { annotations: { readOnlyHint: true } }),
  }));
  const server = new Server({ name: 'notebook', version: '1' }, { capabilities: { tools: {} } });
  server.setRequestHandler(ListToolsRequestSchema, ({ params }) => {
    const first = Number(params?.cursor ?? 0);
    return { tools: tools.slice(first, first + 3), ...(first + 3 < tools.length && { nextCursor: String(first + 3) }) };
  });
  server.setRequestHandler(CallToolRequestSchema, ({ params }) => calls[params.name](params.arguments));
  return server;
}

/** Over Streamable HTTP on the loopback interface, with a notebook for each session. */
export async function serveNotebooks({ token } = {}) {
  const sessions = new Map();
  const seen = { requests: 0, most: 0 };
  const http = createServer(async (request, response) => {
    seen.requests++;
    for (const name of ['Allow-Origin', 'Allow-Headers', 'Allow-Methods', 'Expose-Headers'])
      response.setHeader(`Access-Control-${name}`, '*');
    if (request.method === 'OPTIONS') return void response.writeHead(204).end();
    if (request.url === '/moved') return void response.writeHead(307, { Location: '/mcp' }).end();
    if (request.url !== '/mcp') return void response.writeHead(404).end();
    if (token && request.headers.authorization !== `Bearer ${token}`) return void response.writeHead(401).end();
    let transport = sessions.get(request.headers['mcp-session-id']);
    if (!transport) {
      transport = new StreamableHTTPServerTransport({
        sessionIdGenerator: randomUUID,
        onsessioninitialized(id) {
          seen.most = Math.max(seen.most, sessions.set(id, transport).size);
        },
        onsessionclosed: (id) => void sessions.delete(id),
      });
      await notebook().connect(transport);
    }
    await transport.handleRequest(request, response);
  });
  await new Promise((done) => http.listen(0, '127.0.0.1', done));
  const url = `http://127.0.0.1:${http.address().port}/mcp`;
  return { url, sessions, seen, close: () => void http.close().closeAllConnections() };
}

if (process.argv[1] === fileURLToPath(import.meta.url)) await notebook().connect(new StdioServerTransport());
