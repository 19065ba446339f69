/** Playing and training on outside servers. */
import { execFile } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { onTestFinished } from 'vitest';
import { NO_DATA } from '../../src/core/dataset';
import { buildEnvironment } from '../../src/envs';
import { nodeServerAccess } from '../../src/platform/node/server-access';
import { resolveConfig } from '../../src/settings/resolve';
import { toyFiles } from './toy';

export const say = (content) => ({ role: 'assistant', content });
export const call = (name, args) => ({ ...say(''), toolCalls: [{ name, arguments: args }] });

export const outside = (env, settings = {}) =>
  buildEnvironment(resolveConfig([{ model: 'none', env }, settings]), NO_DATA, nodeServerAccess());

/** On the first task of `train`, unless one is given. */
export async function play(environment, actions, task = undefined) {
  const episode = await environment.open(task ?? (await environment.tasks('train'))[0]);
  const opening = await episode.start();
  const steps = [];
  for (const action of actions) steps.push(await episode.step(action));
  return { opening, steps, outcome: await episode.finish() };
}

export function scratch() {
  const folder = mkdtempSync(join(tmpdir(), 'rehearse-outside-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return folder;
}

/** The flags that train the model of toy.ts. */
export function toyFlags() {
  const folder = scratch();
  for (const [name, content] of Object.entries(toyFiles())) writeFileSync(join(folder, name), content);
  const settings =
    'engine.threads=1 optimizer.learningRate=0.003 rollout.maxTurns=2 rollout.maxTurnTokens=1 rollout.maxTokens=512 minibatches=1';
  return `--model ${folder} --backend simd ${settings.replace(/\S+/g, '--set $&')}`;
}

/** The built program. It does not block, since a server may be in this process. */
export function rehearse(command, env = {}) {
  return new Promise((done) => {
    const args = [resolve('bin/rehearse.js'), ...command.split(' ')];
    execFile(process.execPath, args, { env: { ...process.env, ...env } }, (error, stdout, stderr) => {
      const events = command.includes('--json')
        ? stdout
            .split('\n')
            .filter(Boolean)
            .map((line) => JSON.parse(line))
        : [];
      done({ status: error?.code ?? 0, stdout, stderr, events });
    });
  });
}
