/** The real TensorBoard reads a run that is killed and resumed, both while that happens and afterwards. */
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { pathToFileURL } from 'node:url';
import { expect, onTestFinished, test, vi } from 'vitest';
import { folderStore } from '../../src/store/node/folder-store';
import { SMALL_RUN } from '../support/kills';
import { scratchFolder } from '../unit/store/folders';
import { expectedScalars } from '../unit/watch/event-files';
import { PYTHON, program } from './python';

const SETTINGS = Object.entries({ ...SMALL_RUN, 'eval.every': 2 }).map(([path, value]) => `--set=${path}=${value}`);

/** Told not to purge, it shows a step twice if the files have it twice. */
const READ_ALL = `
import json, sys
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
events = EventAccumulator(sys.argv[1], purge_orphaned_data=False).Reload()
print(json.dumps({tag: [[e.step, e.value] for e in events.Scalars(tag)] for tag in events.Tags()["scalars"]}))
`;

/** Returns the signal that ended it, or else its exit code. */
async function train(out: string, flags: string, env = {}) {
  const preload = ['--import', pathToFileURL(resolve('test/interop/kill-at-step.js')).href];
  const args = `train --resume --backend simd --workers 1 ${flags}`.split(' ');
  const child = spawn(process.execPath, [...preload, 'bin/rehearse.js', ...args, '--out', out, ...SETTINGS], {
    env: { ...process.env, ...env },
    stdio: ['ignore', 'ignore', 'inherit'],
  });
  const [code, signal] = await once(child, 'close');
  return signal ?? code;
}

/** TensorBoard has two loaders: a fast one in Rust, and one in Python. Returns a way to ask for a curve. */
async function startTensorBoard(logdir: string, fast: boolean) {
  const flags = `--host 127.0.0.1 --port 0 --reload_interval 1 --load_fast ${fast}`.split(' ');
  const child = spawn(program('tensorboard'), ['--logdir', logdir, ...flags], { stdio: ['ignore', 'ignore', 'pipe'] });
  onTestFinished(() => void child.kill());
  const said = [];
  for await (const line of createInterface(child.stderr)) {
    said.push(line);
    const url = /^TensorBoard .* at (http:\/\/127\.0\.0\.1:\d+\/)/.exec(line)?.[1];
    if (!url) continue;
    child.stderr.resume();
    return async (tag: string) => {
      const response = await fetch(`${url}data/plugin/scalars/scalars?run=run/tensorboard&tag=${tag}`);
      return (await response.json()).map(([, step, value]) => [step, value]);
    };
  }
  throw new Error(`TensorBoard did not start:\n${said.join('\n')}`);
}

test('each step is there once, after kills on both sides of a commit and after a damaged checkpoint', async () => {
  const home = scratchFolder();
  const out = join(home, 'run');
  const boards = await Promise.all([true, false].map((fast) => startTensorBoard(home, fast)));
  async function expectShown(steps: number[]) {
    const expected = expectedScalars(await folderStore(out).outline());
    expect(expected['train/reward'].map(([step]) => step)).toEqual(steps);
    for (const curveOf of boards)
      for (const [tag, points] of Object.entries(expected))
        await vi.waitFor(async () => expect(await curveOf(tag)).toEqual(points), {
          timeout: 60_000,
          interval: 250,
        });
    return expected;
  }

  expect(await train(out, '--steps 1')).toBe(0);
  expect(await train(out, '--steps 6 --tensorboard', { KILL_STEP: '3', KILL_WHEN: 'before' })).toBe('SIGKILL');
  await expectShown([1, 2]);
  expect(await train(out, '--tensorboard', { KILL_STEP: '4', KILL_WHEN: 'after' })).toBe('SIGKILL');
  // The folder is kept up to date without the flag.
  expect(await train(out, '--steps 6')).toBe(0);
  await expectShown([1, 2, 3, 4, 5, 6]);
  const last = readdirSync(join(out, 'checkpoints')).find((name) => name.startsWith('step-6-'));
  writeFileSync(join(out, 'checkpoints', last), 'damaged');
  expect(await train(out, '--steps 7')).toBe(0);
  const expected = await expectShown([1, 2, 3, 4, 5, 6, 7]);
  expect(expected['dev/success'].map(([step]) => step)).toEqual([0, 1, 2, 4, 6, 7]);

  const read = execFileSync(PYTHON, ['-c', READ_ALL, join(out, 'tensorboard')], { encoding: 'utf8' });
  expect(JSON.parse(read)).toMatchObject(expected);
});
