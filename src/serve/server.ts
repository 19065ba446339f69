/** An environment over the OpenEnv protocol. See docs/guides/serving.md. */
import { createServer, type IncomingMessage, STATUS_CODES } from 'node:http';
import { WebSocketServer } from 'ws';
import { listen } from '../platform/node/listen';
import { seatingOf } from '../run/access';
import { type Access, type Denial, guardOf } from './guard';
import { bodyOf, headersFor, targetOf, urlOf } from './http';
import { type Route, routesOf } from './routes';
import { Seats } from './seats';
import { openServed, type Serving } from './served';
import { attach } from './socket';
import { MAX_MESSAGE_BYTES, readJson, STATUSES } from './wire';

export interface ServerOptions extends Access {
  port: number;
  /** Sessions at once. */
  connections: number;
  idleSeconds: number;
}

export interface RunningServer {
  url: string;
  /** It takes a while only if episodes must let go of something outside. */
  close(): Promise<void>;
}

/** Sockets beyond two a session: for requests that hold none, and for clients that are told the server is full. */
const SPARE_SOCKETS = 64;
const NO_ROUTE: Denial = { status: 404, detail: 'There is no such route. See /openapi.json.' };

type Reply = [status: number, body: unknown];

const denied = ({ status, detail }: Denial): Reply => [status, { detail }];

async function reply(request: IncomingMessage, route: Route | undefined, seats: Seats): Promise<Reply> {
  if (request.method === 'OPTIONS') return [200, {}];
  if (!route) return denied(NO_ROUTE);
  if (request.method !== route.method) return denied({ status: 405, detail: `This route takes ${route.method}.` });
  const body = await bodyOf(request);
  if (body === undefined) return denied({ status: 413, detail: `A body may have ${MAX_MESSAGE_BYTES} bytes.` });
  try {
    return [200, await route.answer(readJson(body || '{}'))];
  } catch (error) {
    const { code, message } = seats.refusalOf(error);
    return [STATUSES[code], { detail: message, code }];
  }
}

export async function serveEnvironment(serving: Serving, options: ServerOptions): Promise<RunningServer> {
  const deny = guardOf(options);
  const served = await openServed(serving);
  const seating = seatingOf(serving.config, serving.platform.serverAccess);
  const most = Math.min(options.connections, seating?.count ?? Infinity);
  const limit = most === options.connections ? '--connections' : 'env.concurrency, or env.sessions with env.url';
  const seats = new Seats(served, most, limit, options.idleSeconds);
  const routes = routesOf(seats);
  const sockets = new WebSocketServer({ noServer: true, maxPayload: MAX_MESSAGE_BYTES });
  const server = createServer(async (request, response) => {
    const denial = deny(request);
    const [status, body] = denial ? denied(denial) : await reply(request, routes.get(targetOf(request).path), seats);
    response.writeHead(status, headersFor(request, denial));
    response.end(JSON.stringify(body));
  });
  server.maxConnections = 2 * options.connections + SPARE_SOCKETS;
  server.on('upgrade', (request, socket, head) => {
    const { path, query } = targetOf(request);
    const denial = deny(request) ?? (path === '/ws' ? undefined : NO_ROUTE);
    if (denial) {
      const { status, detail } = denial;
      const lines = [`HTTP/1.1 ${status} ${STATUS_CODES[status]}`, `Content-Length: ${Buffer.byteLength(detail)}`];
      socket
        .on('error', () => {})
        .end([...lines, 'Connection: close', '', detail].join('\r\n'), () => socket.destroy());
    } else sockets.handleUpgrade(request, socket, head, (client) => attach(client, seats, query.get('session_id')));
  });
  async function close(): Promise<void> {
    for (const client of sockets.clients) client.terminate();
    server.close().closeAllConnections();
    if (seating) await seats.closeAll();
    served.episodes.close();
  }
  await listen(server, options.port, options.host).catch(async (error) => {
    await close();
    throw error;
  });
  // Such as running out of file descriptors, which costs one client its connection.
  server.on('error', (error) => served.report(error.message));
  return { url: urlOf(server), close };
}
