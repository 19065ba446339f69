/** TRL, in a Python process that takes one step each time that it is asked. */
import { type ChildProcessByStdio, execFileSync, spawn } from 'node:child_process';
import { availableParallelism } from 'node:os';
import { createInterface } from 'node:readline';
import type { Readable, Writable } from 'node:stream';
import type { Contender } from '../../src/speed/duel';
import type { ScriptedStep } from '../../src/speed/rows';
import { PYTHON } from '../../test/interop/python';
import { MODEL } from './install';

const VERSIONS = "from importlib.metadata import version as v; print('TRL', v('trl'), 'on PyTorch', v('torch'))";

const ENVIRONMENT = {
  ...process.env,
  HF_HUB_OFFLINE: '1',
  HF_HUB_DISABLE_TELEMETRY: '1',
  // glibc would hand each large tensor back to the system, and PyTorch would spend a quarter of its time on page faults.
  MALLOC_MMAP_MAX_: '0',
  MALLOC_TRIM_THRESHOLD_: String(2 ** 36),
};

export async function trlContender(): Promise<Contender> {
  const threads = Math.min(8, availableParallelism());
  let python: ChildProcessByStdio<Writable, Readable, null> | undefined;
  let lines: AsyncIterator<string>;
  async function waiting(): Promise<void> {
    if ((await lines.next()).done) throw new Error('TRL ended early. Its message is above.');
  }
  return {
    description: `${execFileSync(PYTHON, ['-c', VERSIONS], { encoding: 'utf8' }).trim()}, on the CPU, threads: ${threads}`,
    async prepare(work) {
      python?.kill();
      const job = JSON.stringify({ ...work, model: MODEL, threads });
      python = spawn(PYTHON, ['bench/peers/trl_step.py', job], {
        stdio: ['pipe', 'pipe', 'inherit'],
        env: ENVIRONMENT,
      });
      lines = createInterface(python.stdout)[Symbol.asyncIterator]();
      await waiting();
      const { tasks, rollouts } = work as ScriptedStep;
      return { amount: tasks * rollouts };
    },
    async time(repeats) {
      const began = performance.now();
      for (let i = 0; i < repeats; i++) {
        python?.stdin.write('\n');
        await waiting();
      }
      return performance.now() - began;
    },
    close: () => void python?.kill(),
  };
}
