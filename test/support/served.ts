/** `rehearse serve` or `rehearse api` as a process of its own, and a bare client for the first. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { WebSocket } from 'ws';

export async function startServer(flags: string, { cwd = '.', env = {}, command = 'serve' } = {}) {
  const args = [resolve('bin/rehearse.js'), command, '--port', '0', '--json', ...flags.split(' ').filter(Boolean)];
  const child = spawn(process.execPath, args, { cwd, env: { ...process.env, REHEARSE_SERVER_TOKEN: '', ...env } });
  let log = '';
  child.stderr.on('data', (chunk) => {
    log += chunk;
  });
  const exited = once(child, 'close');
  const [line] = await Promise.race([once(createInterface(child.stdout), 'line'), exited]);
  if (typeof line !== 'string') throw new Error(`${command} exited with ${line}: ${log}`);
  const event = JSON.parse(line);
  return {
    url: event.url as string,
    event,
    log: () => log,
    async stop() {
      child.kill();
      return (await exited)[0];
    },
  };
}

export const sessionsAt = async (url: string) => (await (await fetch(`${url}/health`)).json()).active_sessions;

export async function connect(url: string, options = {}, path = '/ws') {
  const socket = new WebSocket(url.replace('http', 'ws') + path, options);
  const heard: string[] = [];
  let taken = 0;
  socket.on('message', (bytes) => heard.push(String(bytes)));
  const closed = new Promise<number>((done) => socket.on('close', done));
  await once(socket, 'open');
  socket.on('error', () => {});
  async function next() {
    if (taken === heard.length) await Promise.race([once(socket, 'message'), closed]);
    if (taken === heard.length) throw new Error(`closed with ${await closed}`);
    return JSON.parse(heard[taken++]);
  }
  function raw(message: string | Uint8Array) {
    socket.send(message);
    return next();
  }
  const ask = async (type: string, data?: unknown) => (await raw(JSON.stringify({ type, data }))).data;
  return {
    socket,
    heard,
    closed,
    next,
    raw,
    ask,
    reset: (data = {}) => ask('reset', data),
    step: (data: unknown) => ask('step', data),
    say: (message: unknown) => ask('step', { message }),
  };
}
