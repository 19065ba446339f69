/** TRL, in a Python process that takes one step each time that it is asked. */
import { type ChildProcessByStdio, execFileSync, spawn } from 'node:child_process';
import { availableParallelism } from 'node:os';
import { createInterface } from 'node:readline';
import type { Readable, Writable } from 'node:stream';
import type { Contender } from '../../src/speed/duel';
import type { ScriptedStep } from '../../src/speed/rows';
import { PYTHON } from '../../test/interop/python';
import { MODEL } from './install';

const ABOUT = `
import json, torch, trl
bf16 = torch.cpu._is_avx512_bf16_supported()
vectors = torch.backends.cpu.get_cpu_capability()
print(json.dumps({"name": f"TRL {trl.__version__} on PyTorch {torch.__version__}", "vectors": vectors, "bf16": bf16}))`;

/** `vectors` is such as AVX2 or AVX512. `bf16` is whether the processor has instructions for it; emulated, it is slower than f32. */
export function aboutTrl(): { name: string; vectors: string; bf16: boolean } {
  return JSON.parse(execFileSync(PYTHON, ['-c', ABOUT], { encoding: 'utf8' }));
}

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
  const { name, vectors, bf16 } = aboutTrl();
  let python: ChildProcessByStdio<Writable, Readable, null> | undefined;
  let lines: AsyncIterator<string>;
  async function waiting(): Promise<void> {
    if ((await lines.next()).done) throw new Error('TRL ended early. Its message is above.');
  }
  return {
    description: `${name}, ${bf16 ? 'bf16' : 'f32'} with ${vectors}, threads: ${threads}`,
    async prepare(work) {
      python?.kill();
      const { tasks, rollouts, shortened } = work as ScriptedStep;
      const job = JSON.stringify({ ...work, model: shortened ? `${MODEL}-short` : MODEL, threads, bf16 });
      python = spawn(PYTHON, ['bench/peers/trl_step.py', job], {
        stdio: ['pipe', 'pipe', 'inherit'],
        env: ENVIRONMENT,
      });
      lines = createInterface(python.stdout)[Symbol.asyncIterator]();
      await waiting();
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
