/** A TRL export, used as its README says. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { createChatFormat } from '../../src/chat';
import { readChatFiles } from '../../src/chat/read-files';
import { NO_DATA } from '../../src/core/dataset';
import { sequenceOf } from '../../src/core/trajectory';
import { buildEnvironment } from '../../src/envs';
import { mean, sum } from '../../src/rl/statistics';
import { rollOut } from '../../src/rollout/episode';
import { asCompletion } from '../../src/rollout/scripted';
import { folderStore } from '../../src/store/node/folder-store';
import { platform, programIn } from '../support/program';
import { startServer } from '../support/served';
import { program } from './python';

const home = mkdtempSync(join(tmpdir(), 'rehearse-trl-'));
const read = (path: string) => readFileSync(join(home, path), 'utf8');
const linesOf = (path: string) =>
  read(path)
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
const logOf = (folder: string) =>
  JSON.parse(read(`${folder}/trained/trainer_state.json`)).log_history.filter((entry) => 'reward' in entry);
const { run } = programIn(home);
const SMALL = '--backend simd --workers 1 --set engine.threads=1';
const UNTRAINED = `train ${SMALL} --steps 0 --set eval.test=false --set eval.every=0`;
afterAll(() => rmSync(home, { recursive: true }));

/** It does not block, since a server's log must be read meanwhile. */
async function python(command: string, cwd: string, env = {}) {
  const [name, ...args] = command.split(' ');
  const child = spawn(program(name), args, { cwd, env: { ...process.env, OMP_NUM_THREADS: '1', ...env } });
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (output += chunk));
  const [status] = await once(child, 'close');
  return { status, output };
}

describe('the bundled assistant, on two CPU processes', () => {
  const STEPS = 2;
  beforeAll(async () => {
    run(`${UNTRAINED} --out run`);
    run('export --run run --format trl --out assistant');
    const cwd = join(home, 'assistant');
    const server = await startServer('--config environment.json --workers 1', { cwd });
    const launch = 'accelerate launch --config_file configs/cpu.yaml train.py --cpu';
    const { status, output } = await python(`${launch} --server ${server.url} --steps ${STEPS} --episodes`, cwd);
    await server.stop();
    expect(status, output).toBe(0);
    expect(output).not.toContain('differs');
    run(`import --adapter assistant/trained --config assistant/environment.json ${SMALL} --out returned`);
  });

  test('each episode, replayed here, has the same observations, tokens, mask and reward', async ({ annotate }) => {
    const { config } = await folderStore(join(home, 'run')).header();
    const environment = buildEnvironment(config, NO_DATA);
    const chat = createChatFormat(await readChatFiles(await platform.openModel(config.model)), config.chat);
    const tasks = await environment.tasks('train');
    const episodes = linesOf('assistant/trained/episodes.jsonl');
    expect(episodes.length).toBe(STEPS * config.tasksPerStep * config.groupSize);
    expect(episodes.filter(({ process }) => process === 1).length).toBe(episodes.length / 2);
    let turns = 0;
    for (const { index, tokens, mask, observations, reward } of episodes) {
      const spans = [...mask.join('').matchAll(/1+/g)].map((span) =>
        tokens.slice(span.index, span.index + span[0].length),
      );
      turns += spans.length;
      const job = { task: tasks[index], key: 0, temperature: 1 };
      const ours = await rollOut(job, { environment, chat, limits: config.rollout }, async ({ stopTokens }) => {
        const span = spans.shift();
        return { ...asCompletion(Int32Array.from(span)), stop: stopTokens.includes(span.at(-1)) ? 'stop' : 'length' };
      });
      expect(tokens).toEqual([...ours.tokens]);
      expect(mask.flatMap((sampled, at) => (sampled ? at : []))).toEqual([...sequenceOf(ours).targets]);
      expect(observations.flat()).toMatchObject(
        ours.messages.flatMap(({ role, content }) => (role === 'assistant' ? [] : { role, content })),
      );
      expect(reward).toBe(ours.outcome.reward);
    }
    await annotate(`${episodes.length} episodes, ${turns} turns`);
    expect(turns).toBeGreaterThan(2 * episodes.length);
  });

  test('TRL counts only sampled tokens, and gets the server’s rewards', () => {
    const first = linesOf('assistant/trained/episodes.jsonl').filter(({ update }) => update === 0);
    const [logged] = logOf('assistant');
    expect(logged['completions/mean_length']).toBeCloseTo(mean(first.map(({ mask }) => sum(mask))), 3);
    expect(first.some(({ mask }) => /10+1/.test(mask.join('')))).toBe(true);
    expect(logged.reward).toBeCloseTo(mean(first.map(({ reward }) => reward)), 5);
  });

  test('the adapter that comes back goes on from ours, and gains on test', async ({ annotate }) => {
    const [before, after] = await Promise.all(
      ['run', 'returned'].map(async (name) => (await folderStore(join(home, name)).checkpoint(0)).learner.weights),
    );
    const dot = (a: Float32Array, b: Float32Array) => a.reduce((total, value, i) => total + value * b[i], 0);
    // A new adapter would start from other random numbers, at right angles to ours.
    expect(dot(before, after) / Math.sqrt(dot(before, before) * dot(after, after))).toBeGreaterThan(0.9);
    const [was, is] = ['run', 'returned'].map((name) => run(`eval --run ${name} --split test`).at(-1));
    await annotate(`success ${was.success} to ${is.success} on ${is.tasks} tasks`);
    expect(is.success - was.success).toBeGreaterThanOrEqual(0.1);
  });
});

test('another model trains with a token, a KL term and minibatches, and faults are left out', async () => {
  writeFileSync(
    join(home, 'flaky.js'),
    `export default {
      tasks: (split) => [0, 1].map((n) => ({ n, split })),
      prompt: ({ task }) => 'Who is ' + task.n,
      rewards: { odd({ task, answer }) { if (task.n) throw new Error('broken'); return 1 + answer.length % 2; } },
    };`,
  );
  const settings = 'warmStart.demonstrations=0 method=dapo kl=0.1 minibatches=2 tasksPerStep=2 groupSize=4';
  run(`${UNTRAINED} --env flaky.js --model bundled:search-v1 --set ${settings.replaceAll(' ', ' --set ')} --out flaky`);
  run('export --run flaky --format trl --out other');
  const [cwd, env] = [join(home, 'other'), { REHEARSE_SERVER_TOKEN: 'made-up-for-this-test' }];
  const model = `--model ${join(home, 'merged')}`;
  run('export --run flaky --format merged --out merged');
  const server = await startServer(`--config environment.json ${model} --workers 1`, { cwd, env });
  onTestFinished(async () => void (await server.stop()));
  const train = `python train.py --cpu --server ${server.url} --steps 1`;

  const mismatched = await python(`${train} --model ${resolve('public/models/assistant-v1')}`, cwd, env);
  expect(mismatched).toEqual({ status: 2, output: expect.stringContaining('tokenizer is not that of') });
  const { status, output } = await python(`${train} ${model} --episodes`, cwd, env);
  expect(status, output).toBe(0);
  const episodes = linesOf('other/trained/episodes.jsonl');
  const rewards = episodes.flatMap(({ reward }) => reward ?? []);
  expect(episodes.filter(({ fault }) => fault).map(({ index }) => index)).toEqual([1, 1, 1, 1]);
  expect(logOf('other')).toMatchObject([{ step: 2, faults: 0.5, reward: expect.closeTo(mean(rewards), 5) }]);
  const [imported] = run(`import --adapter other/trained --config other/environment.json ${model} --out back`);
  expect(imported).toMatchObject({ environment: 'own', model: join(home, 'merged') });
});

test.for(['check', 'format --check'])('the exported scripts pass ruff %s', async (command) => {
  const { status, output } = await python(`ruff ${command} --no-cache src/export/trl`, '.');
  expect(status, output).toBe(0);
});
