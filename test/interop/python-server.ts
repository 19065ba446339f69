import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';

/** Starts a script that prints `port N` once it listens on the loopback interface. */
export async function pythonServer(python: string, args: string[], env = {}) {
  const child = spawn(python, args, { env: { ...process.env, ...env } });
  const exited = new Promise((done) => child.on('close', done));
  let errors = '';
  child.stderr.on('data', (chunk) => {
    errors += chunk;
  });
  async function stop() {
    child.kill('SIGKILL');
    await exited;
  }
  for await (const line of createInterface(child.stdout)) {
    const port = /^port (\d+)$/.exec(line)?.[1];
    if (!port) continue;
    setImmediate(() => child.stdout.resume());
    return { url: `http://127.0.0.1:${port}`, stop };
  }
  await exited;
  throw new Error(`${args.join(' ')} did not start:\n${errors}`);
}
