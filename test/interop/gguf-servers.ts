/** llama.cpp's server and Ollama, if they are on PATH, each on a free port of the loopback interface. */
import { execFile, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { vi } from 'vitest';

export const isInstalled = (program: string) => !spawnSync(program, ['--help']).error;

async function freePort() {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address();
  await once(probe.close(), 'close');
  return port;
}

async function start(program: string, args: string[], env: object, health: string) {
  const child = spawn(program, args, { env: { ...process.env, OMP_NUM_THREADS: '1', ...env } });
  const closed = once(child, 'close');
  let log = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (log += chunk));
  async function stop() {
    child.kill();
    await closed;
  }
  const isUp = async () => child.exitCode !== null || (await fetch(health).catch(() => undefined))?.ok;
  await vi.waitUntil(isUp, { timeout: 60_000 }).catch(stop);
  if (child.exitCode !== null || child.killed) throw new Error(`${program} did not start:\n${log.slice(-3000)}`);
  async function post(path: string, body: object) {
    const response = await fetch(new URL(path, health), { method: 'POST', body: JSON.stringify(body) });
    if (!response.ok) throw new Error(`${path}: ${await response.text()}`);
    return response.json();
  }
  return { post, stop };
}

export async function llamaServer(folder: string) {
  const port = await freePort();
  const flags = `--jinja --threads 1 --parallel 1 --ctx-size 2048 --host 127.0.0.1 --port ${port}`.split(' ');
  return start('llama-server', ['-m', join(folder, 'model.gguf'), ...flags], {}, `http://127.0.0.1:${port}/health`);
}

export async function ollama(home: string) {
  const host = `127.0.0.1:${await freePort()}`;
  const env = { HOME: home, OLLAMA_HOST: host, OLLAMA_MODELS: join(home, 'models'), OLLAMA_NO_CLOUD: '1' };
  const server = await start('ollama', ['serve'], env, `http://${host}/api/version`);
  const create = (name: string, folder: string) =>
    promisify(execFile)('ollama', ['create', name, '-f', join(folder, 'Modelfile')], {
      env: { ...process.env, ...env },
    });
  return { ...server, create };
}
