/** An OpenEnv server and AppWorld's, on the loopback interface, each for one test. test/interop has the real ones. */
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { WebSocketServer } from 'ws';

export const NEVER = new Promise(() => {});

/** `respond` gives a body, or a number for a bare status. */
async function serve(respond) {
  const requests = [];
  const server = createServer(async (request, response) => {
    response.setHeader('Access-Control-Allow-Origin', '*');
    response.setHeader('Access-Control-Allow-Headers', 'content-type');
    if (request.method === 'OPTIONS') return void response.writeHead(204).end();
    const body = JSON.parse((await text(request)) || '{}');
    requests.push({ path: request.url, headers: request.headers, body });
    const reply = await respond(request.url, body, request);
    if (typeof reply === 'number') response.writeHead(reply).end();
    else response.end(JSON.stringify(reply));
  });
  await new Promise((done) => server.listen(0, '127.0.0.1', done));
  const stop = () => void server.close().closeAllConnections();
  onTestFinished(stop);
  return { server, requests, stop, url: `http://127.0.0.1:${server.address().port}` };
}

export const actionOf = (properties, required = Object.keys(properties)) => ({
  type: 'object',
  properties: { metadata: { type: 'object' }, ...properties },
  required,
});
export const seen = (observation, reward = null, done = false) => ({
  type: 'observation',
  data: { observation, reward, done },
});
export const complains = (code, message, more = {}) => ({ type: 'error', data: { code, message, ...more } });

/** The game of toy.ts: name the door, then repeat its secret. */
export function doors({ seed }) {
  const [door, secret] = ['ac', 'ad', 'bc', 'bd'][seed % 4];
  let opened = false;
  return {
    first: seen({ text: door, metadata: { secret } }),
    step({ message }) {
      if (opened) return seen({ text: '' }, message === secret ? 0.75 : 0, true);
      opened = message === door;
      return opened ? seen({ text: secret }, 0.25) : seen({ text: '' }, 0, true);
    },
  };
}

/** `game` gets a reset's data. Its `step` gets an action and the socket. */
export async function mockOpenEnv({
  game = doors,
  action = actionOf({ message: { type: 'string' } }),
  splits = undefined,
  capacity = 1,
  token = undefined,
} = {}) {
  const admits = ({ headers }) => token === undefined || headers.authorization === `Bearer ${token}`;
  const http = await serve((path, body, request) => {
    if (!admits(request)) return 401;
    if (path === '/schema') return { action };
    if (path === '/list_environments') return ['doors'];
    if (!splits) return 501;
    if (path === '/doors/num_tasks') return { num_tasks: splits[body.split] };
    return Object.keys(splits).map((name) => ({ name, type: ['train', 'test'].includes(name) ? name : 'validation' }));
  });
  const [load, heard] = [{ now: 0, most: 0 }, []];
  const sockets = new WebSocketServer({ server: http.server, path: '/ws', verifyClient: ({ req }) => admits(req) });
  sockets.on('connection', (socket) => {
    if (load.now === capacity) {
      socket.send(JSON.stringify(complains('CAPACITY_REACHED', 'Server at capacity', { max_sessions: capacity })));
      return socket.close();
    }
    load.most = Math.max(load.most, ++load.now);
    let [episode, held] = [undefined, 1];
    const free = () => {
      load.now -= held;
      held = 0;
      socket.close();
    };
    socket.on('close', free).on('message', async (bytes) => {
      const { type, data } = JSON.parse(String(bytes));
      if (type === 'close') return free();
      heard.push(data);
      if (type === 'reset') episode = game(data);
      socket.send(JSON.stringify(type === 'reset' ? episode.first : await episode.step(data, socket)));
    });
  });
  onTestFinished(() => {
    for (const client of sockets.clients) client.terminate();
  });
  return { ...http, load, heard };
}

/** One world at a time. Any code but `oops` ends the task, which is passed if the code was `a`. */
export async function mockAppWorld({ execute = async (_code) => {} } = {}) {
  let world: { task_id: string; code?: string } | undefined;
  const clashes = [];
  const http = await serve(async (path, { task_id, code, suppress_errors }) => {
    if (path === '/') return { message: 'Welcome to AppWorld Server!' };
    if (path === '/initialize') {
      if (world) clashes.push(task_id);
      world = { task_id };
      const supervisor = { first_name: 'Jo', last_name: 'Ito', email: 'jo@example.com', phone_number: '555' };
      return { output: { task_id, instruction: `Do ${task_id}.`, supervisor, datetime: '2023-05-18T12:00:00' } };
    }
    if (world?.task_id !== task_id) return 500;
    if (path === '/task_completed') return { output: world.code !== undefined };
    if (path === '/execute') {
      await execute(code);
      if (code === 'oops') return { output: 'Execution failed. Traceback:\nNameError' };
      world.code = code;
      return { output: 'ok\n' };
    }
    if (path === '/close') {
      world = undefined;
      return { output: null };
    }
    const success = world.code === 'a';
    if (!success && !suppress_errors) return 500;
    const answer = { requirement: 'answers match', trace: 'expected HIDDEN' };
    const passes = [{ requirement: 'no changes' }, ...(success ? [answer] : [])];
    return { output: { success, passes, failures: success ? [] : [answer] } };
  });
  return { ...http, clashes };
}
