/** A chat-completions server on the loopback interface. It refuses what a strict one would. */
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

export const KEY = 'sk-made-up-for-tests-4f9a';
export const MODEL = 'mock-1';

export const says = (content, finish_reason = 'stop') => ({
  body: { choices: [{ finish_reason, message: { role: 'assistant', content } }] },
});
export const calls = (name, args) => ({
  body: {
    choices: [
      {
        finish_reason: 'tool_calls',
        message: { content: null, tool_calls: [{ id: 'c1', type: 'function', function: { name, arguments: args } }] },
      },
    ],
  },
});
export const fails = (status, message = 'trouble', headers = {}) => ({ status, headers, body: { error: { message } } });
/** As Groq answers when it cannot read the model's tool call. */
export const FAILED_CALL = {
  status: 400,
  body: { error: { message: 'No call.', code: 'tool_use_failed', failed_generation: 'search{"query": "temperature' } },
};

function refusal({ url, headers }, { model, messages }) {
  if (url !== '/v1/chat/completions') return fails(404, 'Not found');
  if (headers.authorization !== `Bearer ${KEY}`) return fails(401, `Wrong key: ${headers.authorization}`);
  if (model !== MODEL) return fails(404, `The model ${model} does not exist`);
  const made = messages.flatMap(({ tool_calls = [] }) => tool_calls);
  const answered = messages.filter(({ role }) => role === 'tool').map(({ tool_call_id }) => tool_call_id);
  if (String(made.map(({ id }) => id)) !== String(answered)) return fails(400, 'Each call needs one reply');
  if (made.some((call) => typeof call.function.arguments !== 'string')) return fails(400, 'Arguments are text');
  return undefined;
}

/** For one test. `respond` gets a request's body and its number. */
export async function mockEndpoint(respond) {
  const requests = [];
  const load = { now: 0, most: 0 };
  const server = createServer(async (request, response) => {
    response.setHeader('Access-Control-Allow-Origin', '*');
    response.setHeader('Access-Control-Allow-Headers', 'authorization, content-type');
    if (request.method === 'OPTIONS') return void response.writeHead(204).end();
    const body = JSON.parse((await text(request)) || '{}');
    const number = requests.push({ at: performance.now(), headers: request.headers, body }) - 1;
    load.most = Math.max(load.most, ++load.now);
    const reply = refusal(request as never, body) ?? (await respond(body, number));
    load.now--;
    response.writeHead(reply.status ?? 200, reply.headers);
    response.end(typeof reply.body === 'string' ? reply.body : JSON.stringify(reply.body));
  });
  await new Promise<void>((done) => server.listen(0, '127.0.0.1', done));
  onTestFinished(() => {
    server.close().closeAllConnections();
  });
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`;
  return { url, requests, load, server, settings: { url, model: MODEL, requestsPerMinute: 1e6, concurrency: 4 } };
}
