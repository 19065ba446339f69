/**
 * The built program, killed with no warning.
 * @module-tag slow
 */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { folderStore } from '../../../src/store/node/folder-store';
import { KILLS, moments, SMALL_RUN, STEPS } from '../../support/kills';
import { scratchFolder } from '../store/folders';

const SETTINGS = Object.entries(SMALL_RUN).flatMap(([path, value]) => ['--set', `${path}=${value}`]);
/** About those of three steps. */
const FILE_OPERATIONS = 40;

async function train(
  arithmetic: string,
  out: string,
  workers: number,
  kill: { afterMs?: number; atOperation?: number } = {},
) {
  const preload = ['--import', pathToFileURL(resolve('test/unit/cli/kill-in-write.js')).href];
  const args = `train --resume --json --backend simd --steps ${STEPS} --workers ${workers}`.split(' ');
  args.push('--set', `engine.arithmetic=${arithmetic}`);
  const child = spawn(process.execPath, [...preload, 'bin/rehearse.js', ...args, '--out', out, ...SETTINGS], {
    env: { ...process.env, KILL_AT: String(kill.atOperation ?? -1) },
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const events = [];
  createInterface(child.stdout).on('line', (line) => {
    events.push(JSON.parse(line));
    if (events.length === 1 && kill.afterMs !== undefined) setTimeout(() => child.kill('SIGKILL'), kill.afterMs);
  });
  const [code, signal] = await once(child, 'close');
  if (!signal) expect(code).toBe(0);
  return { events, killed: signal === 'SIGKILL' };
}

async function contentsOf(out: string) {
  const store = folderStore(out);
  const events = (await store.events()).map((event) => ({ ...event, seconds: 0 }));
  return { events, checkpoint: await store.checkpoint(STEPS) };
}

test.for(['f32', 'int8'])(
  `killed ${KILLS} times, with 1 to 4 workers, a run in %s loses no finished step and ends as an unbroken one`,
  {
    timeout: (3 + KILLS) * 60_000,
  },
  async (arithmetic) => {
    const home = scratchFolder();
    const { seconds } = (await train(arithmetic, join(home, 'whole'), 1)).events.at(-1);
    const whole = await contentsOf(join(home, 'whole'));
    expect(whole.checkpoint.learner.updates).toBeGreaterThan(STEPS);

    const left = moments('process');
    for (let run = 0; left.length > 0; run++) {
      const out = join(home, `broken-${run}`);
      for (let killed = true, reported = 0; killed; ) {
        const { inWrite, share } = left[0] ?? {};
        const moment = inWrite
          ? { atOperation: Math.floor(share * FILE_OPERATIONS) }
          : { afterMs: 400 * share * seconds };
        const result = await train(arithmetic, out, 1 + ((left.length + 3) % 4), left.length > 0 ? moment : {});
        killed = result.killed;
        if (killed) left.shift();
        reported = result.events.findLast(({ event }) => event === 'step')?.step ?? reported;
        const store = folderStore(out);
        const steps = await store.steps();
        expect(steps.at(-1) ?? 0).toBeGreaterThanOrEqual(reported);
        for (const step of steps) expect((await store.checkpoint(step)).step).toBe(step);
      }
      expect(await contentsOf(out)).toEqual(whole);
    }
  },
);
