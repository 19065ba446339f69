/** A user's folder outside the checkout, with a tiny model and the checkout's packages. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import { afterAll } from 'vitest';
import { writeTinyModel } from './tiny-folder';

export const SMALL = '--model tiny --config small.json';

/** A process that has ended stays listed until its parent has heard of it. */
export function isRunning(pid) {
  try {
    process.kill(pid, 0);
    return process.platform !== 'linux' || !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch {
    return false;
  }
}

export function ownProject() {
  const home = realpathSync(mkdtempSync(join(tmpdir(), 'rehearse-project-')));
  afterAll(() => rmSync(home, { recursive: true }));
  const at = (path) => join(home, path);
  const write = (path, content) => writeFileSync(at(path), content);
  symlinkSync(resolve('node_modules'), at('node_modules'), 'junction');
  writeTinyModel(at('tiny'), { max_position_embeddings: 4096 });
  const settings = {
    backend: 'simd',
    workers: 2,
    engine: { threads: 1 },
    steps: 1,
    tasksPerStep: 2,
    groupSize: 2,
    warmStart: { demonstrations: 0 },
    rollout: { maxTurns: 1, maxTurnTokens: 4, maxTokens: 2048 },
    eval: { every: 0, test: false },
  };
  write('small.json', JSON.stringify(settings));

  function start(command, { env = {}, cwd = home, input = '' } = {}) {
    const child = spawn(process.execPath, [resolve('bin/rehearse.js'), ...command.split(' '), '--json'], {
      cwd,
      env: { ...process.env, REHEARSE_CACHE: at('cache'), ...env },
    });
    child.stdin.end(input);
    const ended = Promise.all([once(child, 'exit'), text(child.stdout), text(child.stderr)]).then(
      ([[status], stdout, stderr]) => {
        const events = stdout.split('\n').flatMap((line) => (line ? JSON.parse(line) : []));
        return { status, stderr, events, all: (kind) => events.filter(({ event }) => event === kind) };
      },
    );
    return { child, ended };
  }
  const attempt = (command, options?) => start(command, options).ended;
  async function run(command, options?) {
    const result = await attempt(command, options);
    if (result.status !== 0) throw new Error(`rehearse ${command}: ${result.stderr}${JSON.stringify(result.events)}`);
    return result;
  }
  return { home, at, write, start, attempt, run };
}
