/** Our client against two servers of the real `appworld` package, on one disk and over made-up tasks. */
import { execFileSync } from 'node:child_process';
import { existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { KEY, MODEL, mockEndpoint, says } from '../support/mock-endpoint';
import { outside, play, rehearse, say, scratch, toyFlags } from '../support/outside';
import { ofKind } from '../support/toy-run';
import { pythonServer } from './python-server';

/** It pins pydantic 1, so it cannot share an environment with OpenEnv. */
const PACKAGE = 'appworld==0.1.3.post1';
const VENV = resolve('dist/appworld-venv');
const PYTHON = join(VENV, process.platform === 'win32' ? 'Scripts/python.exe' : 'bin/python');
const SCRIPT = resolve('test/interop/appworld_world.py');

const root = mkdtempSync(join(tmpdir(), 'rehearse-appworld-'));
const servers = [];
beforeAll(async () => {
  const env = { APPWORLD_ROOT: root, APPWORLD_CACHE: join(root, 'cache') };
  const python = (...args) => execFileSync(PYTHON, args, { env: { ...process.env, ...env }, stdio: 'pipe' });
  const installed = join(VENV, PACKAGE);
  if (!existsSync(installed)) {
    if (!existsSync(PYTHON)) execFileSync('python3', ['-m', 'venv', VENV]);
    python('-m', 'pip', 'install', '-q', '--no-compile', PACKAGE);
    python('-m', 'appworld.cli', 'install');
    writeFileSync(installed, '');
  }
  python(SCRIPT, 'make');
  for (const _ of [0, 1]) servers.push(await pythonServer(PYTHON, [SCRIPT, 'serve'], env));
});
afterAll(async () => {
  await Promise.all(servers.map(({ stop }) => stop()));
  rmSync(root, { recursive: true });
});

const urls = () => servers.map(({ url }) => url).join();
const world = (timeoutSeconds = 200) =>
  outside({ name: 'appworld', url: urls(), taskIds: { train: 'born_1' } }, { rollout: { timeoutSeconds } });
const flags = () => `--env ${urls()} --task-ids ${root}/data/datasets --json`;
const complete = (answer) => say(`apis.supervisor.complete_task(answer=${answer})`);

test('an episode keeps its variables, sees its errors, and is graded by the real evaluator', async () => {
  const { opening, steps, outcome } = await play(world(), [
    say('Let me look.\n```python\nme = apis.supervisor.show_profile()\nprint(me["birthday"])\n```'),
    say('print(nobody)'),
    complete('me["birthday"][:4]'),
  ]);
  expect(opening.messages[1].content).toBe(
    'I am Jo Ito (jo@example.com, 5550100100). It is 2023-05-18T12:00:00.\nIn which year was I born?',
  );
  expect(steps).toEqual([
    { reply: [{ role: 'user', content: '1990-04-01' }], done: false },
    { reply: [{ role: 'user', content: expect.stringContaining('NameError'), isError: true }], done: false },
    { reply: [{ role: 'user', content: 'Execution successful.' }], done: true },
  ]);
  expect(outcome).toMatchObject({ reward: 1, success: true, checks: [{ passed: true }, { passed: true }] });
});

test('every API that our system message names exists', async () => {
  const episode = await world().open({ id: 'born_1', data: null });
  const names = (await episode.start()).messages[0].content.match(/apis\.\w+\.\w+/g);
  const { reply } = await episode.step(say(`print(sum(map(callable, [${names}])))`));
  expect(reply[0].content).toBe('4');
  expect(await episode.finish()).toMatchObject({ reward: 0, success: false });
});

test('two ports on one task and one disk are graded apart', async () => {
  const environment = world();
  const [task] = await environment.tasks('train');
  const [right, wrong] = [await environment.open(task), await environment.open(task)];
  for (const [episode, answer] of [
    [right, 1990],
    [wrong, 1991],
  ]) {
    await episode.start();
    await episode.step(complete(answer));
  }
  expect((await right.finish()).reward).toBe(1);
  const outcome = await wrong.finish();
  expect(outcome).toMatchObject({
    reward: 0,
    checks: [{ passed: true }, { name: 'the answer is right.', passed: false }],
  });
  expect(JSON.stringify(outcome)).not.toContain('1990');
});

test('an endless loop is the model’s mistake', async () => {
  const { steps, outcome } = await play(world(16), [say('while True: pass'), complete(1990)]);
  expect(steps[0].reply).toMatchObject([
    { content: expect.stringContaining('timed out after 8 seconds'), isError: true },
  ]);
  expect(outcome.reward).toBe(1);
});

test('training plays more episodes than there are ports, on more workers than that', async () => {
  const small = '--workers 3 --set tasksPerStep=1 --set groupSize=3 --set eval.every=0 --set eval.test=false';
  const { events, stderr } = await rehearse(`train ${flags()} --out ${scratch()} --steps 1 ${small} ${toyFlags()}`);
  expect(stderr).toBe('');
  expect(ofKind(events, 'step')).toMatchObject([{ metrics: { episodes: 3, faults: 0, 'turns/mean': 2 } }]);
});

test('an endpoint is evaluated on it', async () => {
  const usage = { prompt_tokens: 300, completion_tokens: 20 };
  const mock = await mockEndpoint(() => ({ body: { ...says(complete('"Ito"').content).body, usage } }));
  const endpoint = `--set endpoint.url=${mock.url} --set endpoint.model=${MODEL}`;
  expect((await rehearse(`eval --endpoint ${flags()} ${endpoint}`, { REHEARSE_API_KEY: KEY })).events).toMatchObject([
    { event: 'eval', tasks: 2, metrics: { tgc: 0.5, sgc: 0 } },
    { event: 'cost', solved: 1, tokensPerSolved: 640 },
  ]);
});

test('an unknown task and a server that dies are faults', async () => {
  await expect(play(world(), [], { id: 'none_1', data: null })).rejects.toThrow('/initialize with 500');
  const episode = await world().open({ id: 'born_1', data: null });
  await episode.start();
  await servers[0].stop();
  await expect(episode.step(complete(1990))).rejects.toThrow('cannot be reached');
  await expect(episode.finish()).rejects.toThrow('cannot be reached');
});
