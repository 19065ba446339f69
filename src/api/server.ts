/** An agent as an OpenAI-compatible endpoint. See docs/guides/api.md. */
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AgentModel } from '../agent/model';
import type { AgentSpec } from '../agent/spec';
import { isInputError } from '../core/errors';
import { listen } from '../platform/node/listen';
import { type Access, guardOf } from '../serve/guard';
import { bodyOf, headersFor, targetOf, urlOf } from '../serve/http';
import { MAX_MESSAGE_BYTES, Refusal, readJson } from '../serve/wire';
import { Completions } from './completions';
import { ApiError } from './errors';
import { readCompletionRequest } from './request';
import { ChunkStream, completionOf, eventOf, unixTime } from './response';

export interface ServedAgent {
  /** Its id in `/v1/models`. */
  name: string;
  model: AgentModel;
  spec: AgentSpec;
  /** Tells whoever runs the server, once of each kind. */
  warn(message: string): void;
  /** The cause of a 500, which no client hears. */
  report(fault: unknown): void;
}

export interface ApiOptions extends Access {
  port: number;
  /** Requests at once, being written or waiting for a row. */
  connections: number;
}

export interface RunningApi {
  url: string;
  /** Requests that are under way get a 503. The model stays open. */
  close(): Promise<void>;
}

/** Sockets beyond one a request: for idle clients, and for those that are told that the queue is full. */
const SPARE_SOCKETS = 1024;
const MOST_WARNINGS = 100;
/** How long a client may take to read its 503. */
const CLOSING_MS = 1000;
const COMPLETIONS = '/v1/chat/completions';
const MODELS = '/v1/models';

function onceEach(warn: ServedAgent['warn']): ServedAgent['warn'] {
  const said = new Set<string>();
  return (message) => {
    if (said.has(message) || said.size >= MOST_WARNINGS) return;
    said.add(message);
    warn(message);
  };
}

function refusalOf(error: unknown): ApiError | undefined {
  if (error instanceof ApiError) return error;
  return isInputError(error) || error instanceof Refusal ? new ApiError(400, error.message) : undefined;
}

function fail(response: ServerResponse, { status, body }: ApiError): void {
  if (response.headersSent) response.end(eventOf(body));
  else response.writeHead(status, status === 429 ? { 'Retry-After': '1' } : {}).end(JSON.stringify(body));
}

export async function serveAgent(agent: ServedAgent, options: ApiOptions): Promise<RunningApi> {
  const { name, model, spec } = agent;
  const deny = guardOf(options);
  const warn = onceEach(agent.warn);
  const completions = new Completions(model, spec, warn);
  const card = { id: name, object: 'model', created: unixTime(), owned_by: 'rehearse' };
  const underWay = new Set<AbortController>();
  const stopping = new ApiError(503, 'The server is shutting down.');

  async function complete(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const controller = new AbortController();
    response.on('close', () => controller.abort(new ApiError(499, 'The client has left.')));
    const body = await bodyOf(request);
    if (body === undefined) throw new ApiError(413, `A body may have ${MAX_MESSAGE_BYTES} bytes.`);
    const asked = readCompletionRequest(readJson(body), (note) => warn(`In a request, ${note}.`));
    if (!server.listening) throw stopping;
    if (underWay.size >= options.connections) {
      const message = `The queue is full at ${options.connections} requests. Try again, or raise --connections.`;
      throw new ApiError(429, message, { code: 'rate_limit_exceeded' });
    }
    const stream = asked.stream ? new ChunkStream(response, name, asked.includeUsage) : undefined;
    underWay.add(controller);
    const reply = await completions.reply(asked, controller.signal, stream).finally(() => underWay.delete(controller));
    if (stream) stream.end(reply);
    else response.end(JSON.stringify(completionOf(reply, name)));
  }

  function lookUp(path: string): object {
    if (path === '/health') return { status: 'healthy', active_requests: underWay.size };
    if (path === MODELS) return { object: 'list', data: [card] };
    if ([name, encodeURIComponent(name)].some((id) => path === `${MODELS}/${id}`)) return card;
    if (path.startsWith(`${MODELS}/`))
      throw new ApiError(404, `The only model here is "${name}".`, { param: 'model', code: 'model_not_found' });
    throw new ApiError(404, `There is no such route. This server has GET ${MODELS} and POST ${COMPLETIONS}.`);
  }

  async function answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const denial = deny(request);
    for (const header of Object.entries(headersFor(request, denial))) response.setHeader(...header);
    if (denial)
      throw new ApiError(denial.status, denial.detail, denial.status === 401 ? { code: 'invalid_api_key' } : {});
    if (request.method === 'OPTIONS') return void response.end('{}');
    const { path } = targetOf(request);
    const found = path === COMPLETIONS ? undefined : lookUp(path);
    const method = found ? 'GET' : 'POST';
    if (request.method !== method) throw new ApiError(405, `This route takes ${method}.`);
    if (found) response.end(JSON.stringify(found));
    else await complete(request, response);
  }

  const server = createServer((request, response) => {
    response.on('finish', () => server.listening || request.socket.end());
    answer(request, response).catch((error) => {
      const refusal = refusalOf(error);
      fail(response, refusal ?? new ApiError(500, 'The server failed to write a reply. Its log has the cause.'));
      if (!refusal) agent.report(error);
    });
  });
  server.maxConnections = options.connections + SPARE_SOCKETS;
  await listen(server, options.port, options.host);
  server.on('error', agent.report);
  return {
    url: `${urlOf(server)}/v1`,
    async close(): Promise<void> {
      const closed = once(server.close(), 'close');
      for (const controller of underWay) controller.abort(stopping);
      const timer = setTimeout(() => server.closeAllConnections(), CLOSING_MS);
      await closed;
      clearTimeout(timer);
    },
  };
}
